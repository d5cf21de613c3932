package record

import (
	"errors"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestTriggersAreRateLimited(t *testing.T) {
	root := t.TempDir()
	f := StartFlight(FlightOptions{Options: Options{Dir: root}})
	if entries, _ := os.ReadDir(root); len(entries) > 0 {
		t.Error("it wrote before any trigger")
	}
	if !f.Trigger("first") || f.Trigger("second") {
		t.Error("only the first trigger should count")
	}
	if _, err := f.Save(t.Context(), "third"); !errors.Is(err, ErrTooSoon) {
		t.Errorf("got %v", err)
	}
	stop(t, f.Recorder)
	if m, files := manifestOf(t, f.Dir()); m.Trigger != "first" || !m.TraceFlushed ||
		!strings.Contains(files, " trace.out") {
		t.Errorf("the manifest is %+v", m)
	}
	if _, err := f.Save(t.Context(), "late"); !errors.Is(err, ErrStopped) {
		t.Errorf("got %v", err)
	}
}

func TestFlightForgetsTheDistantPast(t *testing.T) {
	began := time.Now()
	f := StartFlight(FlightOptions{
		Options: Options{Dir: t.TempDir()}, Window: time.Second, MinInterval: time.Nanosecond,
	})
	defer stop(t, f.Recorder)
	await(t, "a recording that begins later", func() bool {
		time.Sleep(700 * time.Millisecond)
		dir, err := f.Save(t.Context(), "now")
		if err != nil {
			t.Fatal(err)
		}
		m, _ := manifestOf(t, dir)
		if m.Start.Sub(began) > time.Second && m.End.Sub(m.Start) < time.Second {
			t.Errorf("it covers only %v", m.End.Sub(m.Start))
		}
		return m.Start.Sub(began) > time.Second
	})
}

func TestFlightKeepsNoMoreTraceThanItCanSave(t *testing.T) {
	for _, tc := range [][3]int64{{0, 1e9, 32e6}, {0, 20e6, 10e6}, {5e6, 20e6, 5e6}, {-1, 1e9, 32e6}} {
		if got := traceBytes(tc[0], tc[1]); got != uint64(tc[2]) {
			t.Errorf("%d under a cap of %d gives %d", tc[0], tc[1], got)
		}
	}
}

var ballast []byte

func TestWhatTriggers(t *testing.T) {
	idle := make(chan struct{})
	defer close(idle)
	for want, tc := range map[string]struct {
		opts  FlightOptions
		cause func()
	}{
		"goroutines": {FlightOptions{Thresholds: Thresholds{Goroutines: 200}}, func() { go func() { <-idle }() }},
		"heap": {FlightOptions{Thresholds: Thresholds{HeapBytes: 200 << 20}},
			func() { ballast = append(ballast[:0], make([]byte, 200<<20)...) }},
		"GC pause":  {FlightOptions{Thresholds: Thresholds{GCPause: 1}}, runtime.GC},
		"scheduler": {FlightOptions{Thresholds: Thresholds{SchedLatency: 1}}, runtime.Gosched},
		"signal": {FlightOptions{Signals: []os.Signal{os.Interrupt}}, func() {
			self, _ := os.FindProcess(os.Getpid())
			_ = self.Signal(os.Interrupt)
			time.Sleep(200 * time.Millisecond) // it must arrive before Stop
		}},
	} {
		tc.opts.Dir, tc.opts.Window = t.TempDir(), time.Second
		f := StartFlight(tc.opts)
		await(t, want, func() bool { tc.cause(); return f.Dir() != "" })
		stop(t, f.Recorder)
		if m, _ := manifestOf(t, f.Dir()); !strings.Contains(m.Trigger, want) {
			t.Errorf("the trigger is %q, want %q", m.Trigger, want)
		}
		ballast = nil
	}
}

func TestThresholdFiresOncePerCrossing(t *testing.T) {
	w := newWatch(Thresholds{})
	var fired []int
	for _, value := range []int{5, 10, 11, 12, 9, 13} {
		passes(w, "it", value, 10, func(string) bool { fired = append(fired, value); return value != 10 })
	}
	// The first was refused by the rate limit.
	if len(fired) != 3 || fired[1] != 11 || fired[2] != 13 {
		t.Errorf("it fired at %v", fired)
	}
}

package gate

import (
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/compare"
	"github.com/goscope/goscope/internal/format/metrics"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

const ms = time.Millisecond

// run is a whole run of a second, with so many milliseconds of CPU time.
func run(cpu time.Duration, edits ...func(*compare.Input)) *compare.Input {
	in := &compare.Input{Manifest: recording.Manifest{
		Producer: recording.ByRun, Start: time.Unix(1, 0), End: time.Unix(2, 0), CPUTime: cpu * ms,
		Exit: recording.Exit{Reason: recording.ExitNormal}, Command: []string{"shop"},
	}}
	for _, edit := range edits {
		edit(in)
	}
	return in
}

func ended(reason recording.ExitReason, status int, signal string) func(*compare.Input) {
	return func(in *compare.Input) {
		in.Manifest.Exit = recording.Exit{Reason: reason, Status: status, Signal: signal}
	}
}

func benchmark(benchtime string) func(*compare.Input) {
	return func(in *compare.Input) {
		in.Manifest.Command = []string{"shop.test", "-test.bench=.", "-test.benchtime=" + benchtime}
	}
}

func allocated(megabytes float64) func(*compare.Input) {
	return func(in *compare.Input) {
		values := []metrics.Change{{Name: "/gc/heap/allocs:bytes", Last: megabytes * 1e6}}
		in.Digest.Metrics = &metrics.Summary{Duration: time.Second, Values: values}
	}
}

func window(in *compare.Input) {
	in.Manifest.Producer, in.Manifest.Exit = recording.ByAttach, recording.Exit{}
}

// tasks adds a trace of tasks that take 10ms each, and then of others that are open for the last stretch.
func tasks(t *testing.T, complete, open int, stretch time.Duration) func(*compare.Input) {
	s := tracetest.NewSim(1)
	for i := range complete {
		s.At(time.Duration(i)*11*ms).Task(1, i+1, "checkout").At(time.Duration(i)*11*ms+10*ms).EndTask(1, i+1)
	}
	s.At(2 * time.Second)
	for i := range open {
		s.Task(1, complete+i+1, "checkout")
	}
	summary, err := analysis.Summarize(t.Context(), s.At(2*time.Second+stretch).Reader(), analysis.Options{Top: 1})
	if err != nil {
		t.Fatal(err)
	}
	return func(in *compare.Input) { in.Trace = summary }
}

func TestGrowth(t *testing.T) {
	cpu, p99 := Limit{CPU, "", 0.07}, Limit{P99, "", 4}
	exit1, panicked := ended(recording.ExitNormal, 1, ""), ended(recording.ExitPanic, 2, "")
	stopped, killed := ended(recording.ExitSignal, 130, "SIGINT"), ended(recording.ExitSignal, 137, "SIGKILL")
	aborted, timedOut := ended(recording.ExitSignal, 134, "SIGABRT"), ended(recording.ExitDuration, 143, "SIGTERM")
	unfinished := func(in *compare.Input) { in.Manifest.End = time.Time{} }
	partial := func(in *compare.Input) { in.Trace.Trace.Partial = true }
	current := func(in *compare.Input) { in.Manifest.Modules.Own = []string{"shop"} }
	alloc := Limit{Allocated, "", 0.5}
	healthy := tasks(t, 100, 0, ms)
	for name, test := range map[string]struct {
		limit    Limit
		old, new *compare.Input
		want     Outcome
	}{
		"at the limit":           {cpu, run(100), run(107), Passed},
		"above the limit":        {cpu, run(100), run(118), Tripped},
		"by less than the noise": {cpu, run(100), run(116), NotJudged},
		"not measured":           {Limit{Allocated, "", 1}, run(1), run(1), NotJudged},
		"no tasks":               {p99, run(1), run(1), NotJudged},
		"killed":                 {cpu, run(100), run(50, killed), NotJudged},
		"aborted":                {cpu, run(100, stopped), run(50, aborted), NotJudged},
		"panic after a failure":  {cpu, run(100, exit1), run(50, panicked), NotJudged},
		"both panicked":          {cpu, run(100, panicked), run(50, panicked), NotJudged},
		"only the new failed":    {cpu, run(100), run(50, exit1), NotJudged},
		"both exit with 1":       {cpu, run(100, exit1), run(50, exit1), NotJudged},
		"mended, and cheaper":    {cpu, run(100, exit1), run(50), Passed},
		"mended, and dearer":     {cpu, run(100, exit1), run(200), NotJudged},
		"both stopped":           {cpu, run(100, stopped), run(100, timedOut), Passed},
		"only the new stopped":   {cpu, run(100), run(50, timedOut), NotJudged},
		"never finished":         {p99, run(1, healthy), run(1, healthy, unfinished), NotJudged},
		"timed benchmarks":       {cpu, run(100, benchmark("1s")), run(200, benchmark("1s")), NotJudged},
		"counted benchmarks":     {cpu, run(100, benchmark("9x")), run(200, benchmark("9x")), Tripped},
		"different counts":       {cpu, run(100, benchmark("9x")), run(50, benchmark("3x")), NotJudged},
		"small old baseline":     {alloc, run(1, allocated(3)), run(1, allocated(1), current), NotJudged},
		"outgrown all the same":  {alloc, run(1, allocated(3)), run(1, allocated(5), current), Tripped},
		"large old baseline":     {alloc, run(1, allocated(100)), run(1, allocated(110), current), Passed},
		"two old recordings":     {alloc, run(1, allocated(3)), run(1, allocated(3)), Passed},
		"old as the new side":    {alloc, run(1, allocated(1), current), run(1, allocated(3)), NotJudged},
		"some hang":              {p99, run(1, healthy), run(1, tasks(t, 80, 20, time.Second)), Tripped},
		"all hang":               {p99, run(1, healthy), run(1, tasks(t, 0, 20, time.Second)), Tripped},
		"some may hang":          {p99, run(1, healthy), run(1, tasks(t, 80, 20, 20*ms), window), NotJudged},
		"abandoned at the exit":  {p99, run(1, healthy), run(1, tasks(t, 80, 20, ms)), NotJudged},
		"in flight at the end":   {p99, run(1, healthy, window), run(1, tasks(t, 80, 20, ms), window), Passed},
		"a hang was mended":      {p99, run(1, tasks(t, 80, 20, time.Second)), run(1, healthy), Passed},
		"part of a trace":        {p99, run(1, healthy), run(1, tasks(t, 100, 0, ms), partial), NotJudged},
		"totals need no trace":   {cpu, run(1, healthy), run(1, tasks(t, 100, 0, ms), partial), Passed},
	} {
		c, err := compare.Of(test.old, test.new, compare.Options{})
		if err != nil {
			t.Fatal(name, err)
		}
		if got := Growth(test.limit, []*compare.Comparison{c}, nil); len(got) != 1 || got[0].Outcome != test.want {
			t.Errorf("%s: got %+v, want %s", name, got, test.want)
		}
	}
}

func TestGrowthFromZeroTrips(t *testing.T) {
	if got := (Limit{Allocated, "", 100}).check(&compare.Change{New: 1}, doubts{}); !got.Tripped {
		t.Errorf("got %+v", got)
	}
}

func TestLostRecordingIsNotJudged(t *testing.T) {
	c, err := compare.Of(run(1), run(1), compare.Options{})
	if err != nil {
		t.Fatal(err)
	}
	got := Growth(Limit{CPU, "", 1}, []*compare.Comparison{c}, []string{"store"})
	if len(got) != 2 || got[0].Outcome != Passed || got[1].Outcome != NotJudged || got[1].Recording != "store" {
		t.Errorf("got %+v", got)
	}
}

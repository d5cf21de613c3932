package trace_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
	"github.com/goscope/goscope/internal/testenv"
)

const ms = time.Millisecond

// read reads a trace through the validator.
func read(t tester, data []byte, opts trace.Options) (*trace.Info, error) {
	t.Helper()
	var v *validator
	info, err := trace.Read(context.Background(), bytes.NewReader(data), opts, func() []trace.Consumer {
		v = new(validator)
		return []trace.Consumer{v}
	})
	if v != nil && v.err != nil || err == nil && v.verdict() != nil {
		t.Fatalf("the stream is invalid: %v", v.verdict())
	}
	return info, err
}

// threeGenerations lasts 30 ms.
func threeGenerations() []byte {
	s := tracetest.NewSim(1)
	for i := range 3 {
		start := time.Duration(i) * 10 * ms
		s.At(start+ms).Block(1, "sleep", "time.Sleep < main.main:3").At(start+9*ms).Wake(0, 1, "").Run(1, 0).
			At(start + 10*ms)
		if i < 2 {
			s.Note(1, "HeapAlloc", 1).NextGeneration()
		}
	}
	return s.Bytes()
}

// generationEnds finds the offsets at which a trace may be cut with no loss of a begun generation.
func generationEnds(t *testing.T, data []byte) (ends []int, durations []time.Duration) {
	for n := range len(data) + 1 {
		if info, err := read(t, data[:n], trace.Options{}); err == nil && len(info.Warnings) == 0 {
			ends, durations = append(ends, n), append(durations, info.Duration)
		}
	}
	return ends, durations
}

func TestCutAtAnyByte(t *testing.T) {
	data := threeGenerations()
	ends, durations := generationEnds(t, data)
	if len(ends) != 3 || ends[2] != len(data) || durations[0].Round(ms) != 10*ms || durations[1].Round(ms) != 20*ms {
		t.Fatalf("whole without a warning at %v, lasting %v; want the three generations' ends", ends, durations)
	}
	for n := 16; n < len(data); n++ {
		whole, atEnd := slices.BinarySearch(ends, n)
		info, err := read(t, data[:n], trace.Options{})
		switch {
		case atEnd:
		case whole == 0:
			if err == nil || !strings.Contains(err.Error(), "cut short") &&
				!strings.Contains(err.Error(), "holds no events") {
				t.Fatalf("cut at %d: %v", n, err)
			}
		case err != nil || info.Duration != durations[whole-1] || len(info.Warnings) != 1:
			t.Fatalf("cut at %d: %+v, %v", n, info, err)
		case !strings.Contains(info.Warnings[0], fmt.Sprintf("the last %d B", n-ends[whole-1])) &&
			!strings.Contains(info.Warnings[0], "never stopped"):
			t.Fatalf("cut at %d: %q", n, info.Warnings)
		}
	}
}

// Before format 1.26 nothing marks the end of a generation.
func TestCutAtAnyByteOfOlderFormats(t *testing.T) {
	for _, file := range slices.Concat(testenv.Corpus(t, "traces/go122-cli.trace"),
		testenv.Corpus(t, "traces/go125-snapshot.trace")) {
		data := testenv.ReadFile(t, file)
		ends, _ := generationEnds(t, data)
		if !slices.Contains(ends, len(data)) {
			t.Errorf("%s does not read whole", file)
		}
		for _, n := range ends {
			compareWithOracle(t, data[:n])
		}
	}
	data := testenv.ReadFile(t, testenv.Corpus(t, "traces/go121-task.trace")[0])
	for n := 16; n < len(data); n += 7 {
		if info, err := read(t, data[:n], trace.Options{}); err == nil {
			if _, theirs := theirHistory(data[:n]); theirs != nil {
				t.Fatalf("cut at %d: got %+v, and x/exp/trace says %v", n, info, theirs)
			}
		} else if !strings.Contains(err.Error(), "cut short") {
			t.Fatalf("cut at %d: %v", n, err)
		}
	}
}

func TestDamageInALaterGenerationKeepsTheEarlierOnes(t *testing.T) {
	s := tracetest.NewSim(1).At(5*ms).Note(1, "HeapAlloc", 1).NextGeneration()
	for i := range 20_000 { // more than a chunk, so that consumers see some of it
		s.Note(1, "HeapAlloc", i)
	}
	info, err := read(t, s.At(9*ms).Note(1, "GoStart", 99, 1).Bytes(), trace.Options{})
	if err != nil || info.Duration.Round(ms) != 5*ms || info.Events > 10 ||
		!strings.Contains(fmt.Sprint(info.Warnings), "damaged from offset") {
		t.Errorf("got %+v, %v", info, err)
	}
}

func TestTextBetweenBatchesIsSkipped(t *testing.T) {
	clean := threeGenerations()
	want, _ := read(t, clean, trace.Options{})
	ends, _ := generationEnds(t, clean)
	places := []int{0, 16, ends[0] - 1, ends[0], ends[1], len(clean) - 1, len(clean)}
	rapid.Check(t, func(t *rapid.T) {
		// The digits 1 and 4 are also the first bytes of a batch and of a generation's end.
		text := rapid.StringMatching(`[14]{0,2}(ok|é|\x1b\[0mok)(\r?\n)?[14]{0,2}`).Draw(t, "text")
		at := rapid.SampledFrom(places).Draw(t, "offset")
		got, err := read(t, slices.Concat(clean[:at], []byte(text), clean[at:]), trace.Options{})
		if err != nil || got.Events != want.Events || got.Duration != want.Duration {
			t.Fatalf("got %+v, %v; want %+v", got, err, want)
		}
		if len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0], "skipped text") ||
			strings.Contains(got.Warnings[0], "\x1b") {
			t.Fatalf("warnings: %q", got.Warnings)
		}
	})
}

func TestRefusals(t *testing.T) {
	const clock = "Trace Go1.26\nEventBatch 1 9 1\nSync\nFrequency 1000000000\n"
	const running = clock + "EventBatch 1 1 1\nProcStatus 1 0 1\nGoStatus 1 1 1 2\n"
	for text, want := range map[string]string{
		"Trace Go1.31":                         "Upgrade goscope",
		"Trace Go1.10":                         "Go 1.11 or later",
		clock + "EventBatch 1 1 1 99999999999": "a batch claims 99999999999 bytes",
		clock + "EventBatch 1 1 1\nStrings\nString 1 99999999999":     "a string's length is 99999999999",
		clock + "EventBatch 1 1 1\nStacks\nStack 1 99999999999":       "a stack's depth is 99999999999",
		clock + "EventBatch 1 1 1\nStacks\nStack 1 1 7 8 9 10":        "string 8 is missing",
		clock + "EventBatch 1 1 1\nProcStatus 1 99999999999 1":        "processor 99999999999 is past the limit",
		clock + "EventBatch 1 1 1\nProcStatus 999999999999999999 0 1": "limit of 30 days",
		clock + "EventBatch 1 1 1\nGoBlock 1 0 0":                     "cannot happen",
		clock + "EventBatch 3 1 1\nProcStop 1":                        "generation 3 is out of place",
		running + "GoBlock 1 0 99999999999":                           "stack 99999999999 is missing",
		running + "ProcsChange 1 99999999999 0":                       "GOMAXPROCS is 99999999999",
		running + "GoCreate 1 1 0 0":                                  "goroutine 1 is created twice",
		running + "GoUnblock 1 2 1 0":                                 "waits for an event that is missing",

		running + "ProcsChange 1 9999 0\nHeapGoal 2000000000000000 1": "limit of 100 years",

		strings.Replace(running, "1.26", "1.22", 1) + "GoSwitch 1 2 1\nEventBatch 2 1 1": "unknown type 45",
	} {
		if !strings.Contains(text, "1.22") {
			text += "\nEndOfGeneration"
		}
		if _, err := read(t, tracetest.Assemble(text), trace.Options{}); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %q", text, err, want)
		}
	}
}

func allocatedBy(f func()) (bytes, objects uint64) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc, after.Mallocs - before.Mallocs
}

func readAlone(t *testing.T, data []byte) func() {
	return func() {
		if _, err := trace.Read(context.Background(), bytes.NewReader(data), trace.Options{},
			func() []trace.Consumer { return nil }); err != nil {
			t.Fatal(err)
		}
	}
}

func TestHugeIDsCostNoMemory(t *testing.T) {
	const id = " 4000000000000000000 "
	data := tracetest.Assemble("Trace Go1.26\nEventBatch 1 9 1\nSync\nFrequency 1000000000\n" +
		"EventBatch 1" + id + "1\nProcStatus 1 0 1\nGoStatus 1" + id + id + "2\n" +
		"UserTaskBegin 1" + id + "0" + id + id + "\n" +
		"EventBatch 1 9 1\nStacks\nStack" + id + "1 1" + id + id + "1\n" +
		"EventBatch 1 9 1\nStrings\nString" + id + "\ndata=\"x\"\nEndOfGeneration")
	if size, _ := allocatedBy(readAlone(t, data)); size > 8<<20 {
		t.Errorf("allocated %d bytes for a file of %d", size, len(data))
	}
}

func TestNoAllocationPerEvent(t *testing.T) {
	const goroutines = 50_000
	s := tracetest.NewSim(2)
	for g := range tracetest.G(goroutines) {
		s.Go(1, g+2, "main.work", "main.main:1").Run(g+2, 1).Block(g+2, "sync", "main.work:2").Wake(1, g+2, "").
			Run(g+2, 1).Exit(g + 2)
	}
	if _, objects := allocatedBy(readAlone(t, s.Bytes())); objects > goroutines/100 {
		t.Errorf("%d allocations for %d goroutines", objects, goroutines)
	}
}

func TestManyStuckThreadsAreRefusedQuickly(t *testing.T) {
	var text strings.Builder
	text.WriteString("Trace Go1.26\nEventBatch 1 0 1\nSync\nFrequency 1000000000\n")
	for thread := range 2000 {
		fmt.Fprintf(&text, "EventBatch 1 %d 1\nGoStart 1 5 1\nEventBatch 1 99999 9\n%s", thread+1,
			strings.Repeat("HeapGoal 1 1\n", 50))
	}
	_, err := read(t, tracetest.Assemble(text.String()+"EndOfGeneration"), trace.Options{})
	if err == nil || !strings.Contains(err.Error(), "no relation") {
		t.Errorf("got %v", err)
	}
}

func TestNamesAreCleanedAndBounded(t *testing.T) {
	s := tracetest.NewSim(1).Region(1, 0, "a\x1b[2J\u009b\u202eb\nc\xff", "main.\x1b]0;x\afunc:1")
	for i := range trace.MaxNames {
		s.Note(1, "UserLog", 0, fmt.Sprint("name", i), "", tracetest.Stack(""))
		if i%100 == 0 {
			s.NextGeneration()
		}
	}
	info, err := read(t, s.Bytes(), trace.Options{})
	if err != nil || len(info.Warnings) != 1 || !strings.Contains(info.Warnings[0], "more than 10000 different names") {
		t.Fatalf("got %+v, %v", info, err)
	}
	if name, frame := info.Symbols.Name(trace.OtherNames+1), info.Symbols.Stack(1)[0]; name != "a[2Jb c\uFFFD" ||
		frame.Func != "main.]0;xfunc" {
		t.Errorf("got %q and %q", name, frame.Func)
	}
}

func TestProgress(t *testing.T) {
	var offsets []int64
	data := threeGenerations()
	_, err := read(t, data, trace.Options{Progress: func(n int64) { offsets = append(offsets, n) }})
	if err != nil || len(offsets) != 3 || !slices.IsSorted(offsets) || offsets[2] != int64(len(data)) {
		t.Errorf("got %v, %v", offsets, err)
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	_, err := trace.Read(ctx, bytes.NewReader(threeGenerations()), trace.Options{}, func() []trace.Consumer {
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

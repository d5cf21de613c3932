package verdict

import (
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/format/metrics"
	"github.com/goscope/goscope/internal/format/profile"
)

func withMetrics(in Input, values map[string]float64) Input {
	in.Digest.Metrics = &metrics.Summary{Duration: time.Second}
	for name, value := range values {
		in.Digest.Metrics.Values = append(in.Digest.Metrics.Values,
			metrics.Change{Name: name, First: value, Last: value})
	}
	return in
}

func TestMemoryLimit(t *testing.T) {
	limited := collecting(40, 10*ms, allocates, func(i int) (int, int) { return (50 + i%3) * mb, 54 * mb }).Reader()
	lowGOGC := collecting(40, 10*ms, allocates,
		func(i int) (int, int) { return (50 + i%3) * mb, (50 + i%3) * mb * 11 / 10 }).Reader()
	const thrashing, churning = "memory-limit in main.newBuffer (gc-pressure)", "gc-pressure in main.newBuffer"
	want(t, inputOf(t, limited), thrashing)
	want(t, inputOf(t, lowGOGC), churning)
	wantWords(t, want(t, withMetrics(inputOf(t, limited), map[string]float64{"/gc/gomemlimit:bytes": 60e6}), thrashing),
		"limit of 60.0 MB")
	want(t, withMetrics(inputOf(t, limited), map[string]float64{"/gc/gomemlimit:bytes": 1<<63 - 1}), churning)
	want(t, withMetrics(inputOf(t, lowGOGC), map[string]float64{"/gc/gomemlimit:bytes": 1e9, "/gc/gogc:percent": 10}),
		churning)
}

func TestMemoryLimitBlamesNobodyIfAllAllocate(t *testing.T) {
	limited := collecting(40, 10*ms, allocates, func(i int) (int, int) { return (50 + i%3) * mb, 54 * mb })
	in := inputOf(t, limited.Reader())
	in.Trace.Signals.AllocatedIn = nil
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		one := tally.Weighted{Stack: frames("runtime.mallocgc < main." + name), Weight: 8}
		in.Trace.Signals.AllocatedIn = append(in.Trace.Signals.AllocatedIn, one)
	}
	if f := Of(in).Findings[0]; f.ID != MemoryLimit || f.Culprit.Func != "" {
		t.Errorf("got %s in %v: %s", f.ID, f.Culprit, f.Summary)
	}
}

func TestMemoryLimitQuotesOnlyAProfileOfTheLiveHeap(t *testing.T) {
	limited := collecting(40, 10*ms, allocates, func(i int) (int, int) { return (50 + i%3) * mb, 54 * mb }).Reader()
	for inUse, isQuoted := range map[time.Duration]bool{48 * mb: true, 5 * mb: false} {
		in := inputOf(t, limited)
		in.Digest.Whole.InUse = profileOf(profile.Heap, map[string]time.Duration{"main.load:1": inUse})
		if summary := Of(in).Findings[0].Summary; strings.Contains(summary, "main.load") != isQuoted {
			t.Errorf("with %d bytes in the profile: %s", inUse, summary)
		}
	}
}

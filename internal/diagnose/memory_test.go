package diagnose

import (
	"testing"
	"time"

	"github.com/goscope/goscope/internal/digest"
	"github.com/goscope/goscope/internal/metrics"
	"github.com/goscope/goscope/internal/recording"
	"github.com/goscope/goscope/internal/trace/tracetest"
)

const (
	mb        = 1 << 20
	allocates = "runtime.mallocgc < main.newBuffer:3 < main.main:1"
)

// collecting runs for a second, with cycles in which main assists for a time.
func collecting(cycles int, assist time.Duration, begunBy string, heap func(cycle int) (live, goal int)) *sim {
	s := tracetest.NewSim(1)
	for i := range cycles {
		live, goal := heap(i)
		start := time.Second * time.Duration(i) / time.Duration(cycles)
		s.At(start).GCFrom(1, begunBy).Note(1, "HeapAlloc", live+mb).Assist(1, begunBy)
		s.At(start+assist).Assist(1, "").Note(1, "HeapAlloc", live).GC(1).Note(1, "HeapGoal", goal)
	}
	return s.At(time.Second)
}

func steady(int) (live, goal int) { return 50 * mb, 100 * mb }

func TestGCPressure(t *testing.T) {
	wantCost(t, wantOf(t, collecting(40, 10*ms, allocates, steady), "gc-pressure in main.newBuffer"), Wall, 400*ms)
	wantOf(t, collecting(40, ms, allocates, steady), "")
	wantOf(t, collecting(2, 200*ms, allocates, steady), "")
}

func TestForcedGC(t *testing.T) {
	wantOf(t, collecting(40, 10*ms, "runtime.GC < main.tidy:4 < main.main:1", steady), "forced-gc in main.tidy (gc-pressure)")
	wantOf(t, collecting(8, 20*ms, "runtime.GC < testing.(*B).runN < main.BenchmarkAll", steady), "")
	wantOf(t, collecting(1, 300*ms, "runtime.GC < main.tidy:4 < main.main:1", steady), "")
}

func withMetrics(in Input, values map[string]float64) Input {
	in.Digest.Metrics = &metrics.Summary{Duration: time.Second}
	for name, value := range values {
		in.Digest.Metrics.Values = append(in.Digest.Metrics.Values, metrics.Change{Name: name, First: value, Last: value})
	}
	return in
}

func TestMemoryLimit(t *testing.T) {
	limited := collecting(40, 10*ms, allocates, func(i int) (int, int) { return (50 + i%3) * mb, 54 * mb }).Reader()
	lowGOGC := collecting(40, 10*ms, allocates, func(i int) (int, int) { return (50 + i%3) * mb, (50 + i%3) * mb * 11 / 10 }).Reader()
	const thrashing, churning = "memory-limit in main.newBuffer (gc-pressure)", "gc-pressure in main.newBuffer"
	want(t, inputOf(t, limited), thrashing)
	want(t, inputOf(t, lowGOGC), churning)
	wantWords(t, want(t, withMetrics(inputOf(t, limited), map[string]float64{"/gc/gomemlimit:bytes": 60e6}), thrashing), "limit of 60.0 MB")
	want(t, withMetrics(inputOf(t, limited), map[string]float64{"/gc/gomemlimit:bytes": 1<<63 - 1}), churning)
	want(t, withMetrics(inputOf(t, lowGOGC), map[string]float64{"/gc/gomemlimit:bytes": 1e9, "/gc/gogc:percent": 10}), churning)
}

func TestHeapGrowth(t *testing.T) {
	upTo := func(most int) *sim {
		return collecting(12, ms, allocates, func(i int) (int, int) { return min(10+10*i, most) * mb, 1000 * mb })
	}
	f := wantOf(t, upTo(1000), "heap-growth in main.newBuffer")
	if wantCost(t, f, NoCost, 0); f.Evidence["last_live_bytes"] != 120*mb {
		t.Errorf("got %v", f.Evidence)
	}
	wantOf(t, upTo(60), "") // a cache that warms up
}

func TestGoroutineLeak(t *testing.T) {
	// Goroutines begin at an interval, block, and are let go after a time, if that is not 0.
	starting := func(interval, life time.Duration) *sim {
		s := tracetest.NewSim(2)
		for i := range g(100) {
			s.At(time.Duration(i+1)*interval).Go(1, 10+i, "main.ask", "main.query:4 < main.main:1").Run(10+i, 1)
			s.Block(10+i, "chan send", "runtime.chansend1 < main.ask:8")
			if old := 10 + int(i) - int(life/interval); life > 0 && old >= 10 {
				s.Wake(1, g(old), "runtime.chanrecv1 < main.main:2").Run(g(old), 1).Exit(g(old))
			}
			timerWait(s, 1, time.Duration(i+1)*interval, time.Duration(i+2)*interval, "chan receive", "main.main:3")
		}
		return timerWait(s, 1, 101*interval, 1020*ms, "sleep", "time.Sleep < main.main:5")
	}
	f := wantOf(t, starting(10*ms, 0), "goroutine-leak in main.ask")
	wantCost(t, f, NoCost, 0)
	wantWords(t, f, "started by main.query")
	wantOf(t, starting(100*us, 0), "") // a pool
	if findings := Of(inputOf(t, starting(10*ms, 300*ms).Reader())); len(Matching(findings, []ID{GoroutineLeak})) > 0 {
		t.Errorf("those in flight are no leak: %s", verdict(findings))
	}
}

func TestWithoutATrace(t *testing.T) {
	leaks := &digest.Stacks{Goroutines: 40, Groups: []digest.StackGroup{{Count: 40}}}
	leaks.Groups[0].Func = "main.ask"
	want(t, Input{Digest: &digest.Digest{Leaks: leaks}}, "goroutine-leak in main.ask")
	want(t, Input{Digest: &digest.Digest{Leaks: leaks}, Manifest: &recording.Manifest{Exit: recording.Exit{Reason: recording.ExitNormal}}}, "")

	holders := &digest.Waits{Span: digest.Span{Duration: time.Second}, Sites: []digest.Wait{{Total: 6 * time.Second}}}
	holders.Sites[0].Func = "main.add"
	want(t, Input{Digest: &digest.Digest{Contention: &digest.Contention{LockHolders: holders}}}, "lock-contention in main.add")
	holders.Duration = time.Minute
	want(t, Input{Digest: &digest.Digest{Contention: &digest.Contention{LockHolders: holders}}}, "")

	m := &metrics.Summary{Duration: time.Second, CPUTime: new(time.Second), GCCycles: new(int64(50)), GCShare: new(0.6)}
	want(t, Input{Digest: &digest.Digest{Metrics: m}}, "gc-pressure in ")
	m.GCShare, m.Series = new(0.05), []metrics.Series{{Name: "live heap", Steps: []float64{10 * mb, 40 * mb, 80 * mb, 120 * mb}}}
	want(t, Input{Digest: &digest.Digest{Metrics: m}}, "heap-growth in ")
	m.Series[0].Steps = []float64{10 * mb, 110 * mb, 120 * mb, 120 * mb}
	want(t, Input{Digest: &digest.Digest{Metrics: m}}, "")
}

package verdict

import (
	"testing"
	"time"

	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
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
		s.Sample(1, "main.use:4 < main.main:2")
	}
	return s.At(time.Second)
}

func steady(int) (live, goal int) { return 50 * mb, 100 * mb }

func TestGCPressure(t *testing.T) {
	wantCost(t, wantOf(t, collecting(40, 10*ms, allocates, steady), "gc-pressure in main.newBuffer"), Wall, 400*ms)
	wantOf(t, collecting(40, ms, allocates, steady), "")
	wantOf(t, collecting(2, 200*ms, allocates, steady), "")
}

func TestAPoolAllocatesForWhoeverCallsGet(t *testing.T) {
	const pooled = "runtime.mallocgc < main.init.func1:9 < sync.(*Pool).Get < main.encode:3 < main.main:1"
	wantOf(t, collecting(40, 10*ms, pooled, steady), "gc-pressure in main.encode")
}

func TestGCPressureInProfiles(t *testing.T) {
	marking := func(how string) Input {
		in := cpuProfile(map[string]time.Duration{how + " < runtime.gcBgMarkWorker": 500 * ms, "main.use:4": 100 * ms})
		in.Digest.Whole.Allocated = profileOf(profile.Allocs, map[string]time.Duration{allocates: 100 * mb})
		return in
	}
	wantCost(t, want(t, marking("runtime.gcDrainMarkWorkerDedicated"), "gc-pressure in main.newBuffer"), Wall, 500*ms)
	want(t, marking("runtime.gcDrainMarkWorkerIdle"), "")
	want(t, marking("runtime.gcDrain"), "") // older releases do not tell which it is
}

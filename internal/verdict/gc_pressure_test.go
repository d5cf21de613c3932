package verdict

import (
	"testing"
	"time"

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

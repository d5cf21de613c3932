package analysis

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/goscope/goscope/internal/analysis/gc"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

// The reference tries every window on the millisecond grid, where all steps are.
func TestMMUMatchesBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		schedule := tracetest.RandomSchedule(t)
		window, ticks := drawWindow(t, schedule)
		points := summarize(t, bytes.NewReader(schedule.Trace), defaultOptions(window)).GC.MMU
		wantEqual(t, "the longest window", points[len(points)-1].Window <= window.Length(), true)
		for _, point := range points {
			n, worst := max(1, int(point.Window/ms)), 0
			for start := range len(ticks) - n + 1 {
				assists := 0
				for _, states := range ticks[start : start+n] {
					for _, state := range states {
						if state == "assist" {
							assists++
						}
					}
				}
				worst = max(worst, assists)
			}
			if want := 1 - float64(worst)/float64(n*schedule.Procs); math.Abs(point.Utilization-want) > 0.002 {
				t.Errorf("MMU(%v) = %v, want %v", point.Window, point.Utilization, want)
			}
		}
	})
}

// collecting has two cycles in a second on two processors. In each, a worker
// marks for 20 ms, and 10 ms more on an idle processor; main pauses for 2 ms,
// assists for 10 ms, part of which it is blocked, and sweeps for 8 ms.
func collecting() *sim {
	const worker = "runtime.gcBgMarkWorker"
	s := tracetest.NewSim(2).Pause(1, "start trace", "", ms).Go(1, 2, worker, "").Run(2, 1).
		Block(2, "system goroutine wait", worker)
	for cycle, start := range []time.Duration{100 * ms, 600 * ms} {
		s.At(start).Note(1, "HeapGoal", 4000).Note(1, "HeapAlloc", 3000+2000*cycle).GC(1).
			Pause(1, "GC sweep termination", "runtime.gcStart < main.alloc:9", 2*ms)
		s.Wake(0, 2, "").Run(2, 1).Note(2, "GoLabel", "GC (dedicated)").At(start+22*ms).
			Block(2, "system goroutine wait", worker)
		s.Wake(0, 2, "").Run(2, 1).Note(2, "GoLabel", "GC (idle)").At(start+32*ms).
			Block(2, "system goroutine wait", worker)
		s.Assist(1, "").At(start+36*ms).Block(1, "GC mark assist wait for work", "main.alloc:9").At(start+40*ms).
			Wake(0, 1, "").Run(1, 0)
		s.At(start+42*ms).Assist(1, "").GC(1).Note(1, "HeapAlloc", 1000).Note(1, "HeapGoal", 9000)
		s.Note(1, "GCSweepBegin", tracetest.Stack("")).At(start+50*ms).Note(1, "GCSweepEnd", 0, 0)
		// Go 1.26 labels goroutines that are no workers.
		s.Preempt(1, "main.main:1").Run(1, 0).Note(1, "GoLabel", "GC (dedicated)")
	}
	return s.At(time.Second)
}

func TestGC(t *testing.T) {
	gc := whole(t, collecting()).GC
	wantEqual(t, "cycles", gc.Cycles, 2)
	wantEqual(t, "times", listed(map[string]time.Duration{
		"active": gc.Active, "stw": gc.STW, "background": gc.Background, "idle": gc.IdleMark, "assist": gc.Assist,
		"blocked": gc.AssistBlocked, "sweep": gc.Sweep,
	}), "active=84 assist=12 background=40 blocked=8 idle=20 stw=5 sweep=16")
	p := gc.Pauses[0]
	wantEqual(t, "pauses", fmt.Sprintln(p.Reason, p.Count, millis(p.Max), p.LongestBy),
		"GC sweep termination 2 2 main.alloc (main.go:9)\n")
	wantEqual(t, "heap", [2]uint64{gc.Heap.Peak, gc.Heap.GoalAtPeak}, [2]uint64{5000, 4000})
	wantEqual(t, "the heap's last step", gc.Heap.Timeline[len(gc.Heap.Timeline)-1].Goal, 9000)

	gc = summarize(t, collecting().Reader(), defaultOptions(trace.Window{From: 101 * ms, To: 110 * ms})).GC
	wantEqual(t, "in a window", [4]int64{gc.Cycles, millis(gc.Active), millis(gc.STW), int64(gc.Heap.Peak)},
		[4]int64{1, 9, 1, 3000})
}

func TestMMUOptions(t *testing.T) {
	for counted, want := range map[string]float64{
		gc.MMUPauses: 0.996, gc.MMUBackground: 0.98, gc.MMUAssist: 0.994, gc.MMUSweep: 0.992,
	} {
		opts := defaultOptions(trace.Window{})
		opts.MMU = []string{counted}
		points := summarize(t, collecting().Reader(), opts).GC.MMU
		if last := points[len(points)-1]; last.Window != time.Second || math.Abs(last.Utilization-want) > 1e-4 {
			t.Errorf("%s: got %+v, want %v", counted, last, want)
		}
	}
}

func TestMMUForgetsOldStepsAndKeepsTheWorst(t *testing.T) {
	s := tracetest.NewSim(2)
	for i := range time.Duration(30_000) {
		s.At(i*ms).Assist(1, "")
		if i != 20_000 {
			s.At(i*ms + ms/10)
		} else {
			s.At(i*ms + ms*9/10)
		}
		s.Assist(1, "")
	}
	points := whole(t, s).GC.MMU
	point := points[slices.IndexFunc(points, func(p gc.MMUPoint) bool { return p.Window == 10*ms })]
	if math.Abs(point.Utilization-0.91) > 1e-4 || point.WorstStart < 19_990*ms || point.WorstStart > 20_001*ms {
		t.Errorf("got %+v, want 0.91 around 20s", point)
	}
}

func TestHeapGoalIsAbsentWhileTheGCIsOff(t *testing.T) {
	heap := whole(t, tracetest.NewSim(1).Note(1, "HeapGoal", uint64(math.MaxUint64)).Note(1, "HeapAlloc", 70).At(ms)).
		GC.Heap
	wantEqual(t, "peak and goal", [3]uint64{heap.Peak, heap.GoalAtPeak, heap.Timeline[0].Goal}, [3]uint64{70, 0, 0})
}

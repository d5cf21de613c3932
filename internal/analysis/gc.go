package analysis

import (
	"time"

	"github.com/goscope/goscope/internal/format/trace"
)

// GC describes garbage collection, and every pause of the whole program.
type GC struct {
	Cycles int64 `json:"cycles"`

	// Wall time.
	Active time.Duration `json:"active_ns"`
	STW    time.Duration `json:"stw_ns"`
	Pauses []Pauses      `json:"pauses"`

	// Time summed over processors.
	Background time.Duration `json:"background_ns"`
	IdleMark   time.Duration `json:"idle_mark_ns"`
	Assist     time.Duration `json:"assist_ns"`
	Sweep      time.Duration `json:"sweep_ns"`
	// AssistBlocked is summed over goroutines.
	AssistBlocked time.Duration `json:"assist_blocked_ns"`

	Heap *Heap `json:"heap,omitempty"`

	MMUCounts []string   `json:"mmu_counts"`
	MMU       []MMUPoint `json:"mmu"`
}

// gcConsumer finds what the GC did in a window.
type gcConsumer struct {
	InStep
	cycles *gcCycles
	heap   *heapSize
	mmu    *mmu
	counts []string
}

// newGC takes what the MMU counts against the program: MMUPauses and the like.
func newGC(window Window, counts []string) *gcConsumer {
	a := &gcConsumer{cycles: newGCCycles(window), heap: newHeapSize(window), mmu: newMMU(window, counts), counts: counts}
	a.InStep = InStep{a.cycles, a.heap, a.mmu}
	return a
}

// result takes the window that the trace covered, and the time of all goroutines.
func (a *gcConsumer) result(window Window, all *times, symbols trace.Symbols) GC {
	gc := GC{
		Cycles: a.cycles.cycles, Active: a.cycles.active, Pauses: a.cycles.result(symbols),
		Background: all[trace.Marking], IdleMark: all[trace.MarkingIdle],
		Assist: all[trace.Assisting], Sweep: all[trace.Sweeping], AssistBlocked: all[trace.BlockedAssist],
		Heap: a.heap.result(window), MMUCounts: append([]string{}, a.counts...), MMU: a.mmu.result(window),
	}
	for _, pauses := range gc.Pauses {
		gc.STW += pauses.Total
	}
	return gc
}

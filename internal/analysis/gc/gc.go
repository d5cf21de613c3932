// Package gc measures garbage collection: its cycles, the pauses, the heap, and what sets them off.
package gc

import (
	"time"

	"github.com/goscope/goscope/internal/analysis/tally"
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

// Consumer finds what the GC did in a window.
type Consumer struct {
	trace.InStep
	cycles *cycleTimes
	heap   *heapSize
	mmu    *mmu
	counts []string
}

// NewConsumer takes what the MMU counts against the program: MMUPauses and the like.
func NewConsumer(window trace.Window, counts []string) *Consumer {
	a := &Consumer{
		cycles: newCycleTimes(window), heap: newHeapSize(window), mmu: newMMU(window, counts), counts: counts,
	}
	a.InStep = trace.InStep{a.cycles, a.heap, a.mmu}
	return a
}

// Result takes the window that the trace covered, and the time of all goroutines.
func (a *Consumer) Result(window trace.Window, all *tally.States, symbols trace.Symbols) GC {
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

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
	window trace.Window
	cycles *cycleTimes
	heap   *heapSize
	mmu    *mmu
	causes *collections
	counts []string
}

// NewConsumer takes what the MMU counts against the program: MMUPauses and the like.
func NewConsumer(window trace.Window, counts []string) *Consumer {
	return &Consumer{
		window: window, cycles: newCycleTimes(window), heap: newHeapSize(window), mmu: newMMU(window, counts),
		causes: newCollections(window), counts: counts,
	}
}

var (
	rare = trace.Kinds(trace.GCBegin, trace.GCEnd, trace.PauseBegin, trace.PauseEnd, trace.HeapGoal, trace.MaxProcs,
		trace.TraceEnd)
	notes = rare | trace.Kinds(trace.HeapAlloc)
)

// Consume implements [trace.Consumer]. Its parts share one loop, which halves their time in the gc benchmark.
func (a *Consumer) Consume(c *trace.Chunk) {
	if a.mmu.working == 0 && !c.Has(trace.GoWork) {
		for _, e := range c.Of(notes) {
			a.note(e, &c.Symbols)
		}
	} else {
		a.consumeAll(c)
	}
	a.mmu.slide()
}

func (a *Consumer) consumeAll(c *trace.Chunk) {
	counted, events := a.mmu.counted, c.Events()
	for i := range events {
		e := &events[i]
		if counted.Has(e.To) != counted.Has(e.From) {
			a.mmu.change(e, &c.Symbols)
		}
		if e.To == trace.Assisting && a.window.Holds(e.Time, e.Time) {
			a.causes.assists.Add(e.Stack, 1)
		}
		if notes.Has(e.Kind) {
			a.note(e, &c.Symbols)
		}
	}
}

func (a *Consumer) note(e *trace.Event, symbols *trace.Symbols) {
	if e.Kind == trace.HeapAlloc {
		a.heap.setSize(e)
		a.causes.setSize(e)
		return
	}
	switch e.Kind {
	case trace.HeapGoal:
		a.heap.setGoal(e)
	case trace.TraceEnd:
		a.heap.setSize(e)
		a.heap.setGoal(e)
		a.mmu.change(e, symbols)
	case trace.PauseBegin, trace.PauseEnd, trace.MaxProcs:
		a.mmu.change(e, symbols)
	}
	a.cycles.note(e)
	a.causes.note(e)
}

// Collections is good once the trace has ended.
func (a *Consumer) Collections(symbols trace.Symbols) Collections { return a.causes.result(symbols) }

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

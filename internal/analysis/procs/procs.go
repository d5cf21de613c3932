// Package procs measures what the processors did.
package procs

import (
	"time"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

// Processors says what the processors (Ps) did. Its times are sums over them,
// and those from Program to Idle add up to Capacity.
type Processors struct {
	// GOMAXPROCS is the highest value in the window.
	GOMAXPROCS int           `json:"gomaxprocs"`
	Capacity   time.Duration `json:"capacity_ns"`
	// MeanBusy is the mean number of processors that were not idle.
	MeanBusy float64 `json:"mean_busy"`

	Program time.Duration `json:"program_ns"`
	GC      time.Duration `json:"gc_ns"`
	Syscall time.Duration `json:"syscall_ns"`
	// Runtime is the scheduler's time, and that of the runtime's goroutines apart from GC.
	Runtime time.Duration `json:"runtime_ns"`
	Idle    time.Duration `json:"idle_ns"`

	Each     []ProcessorUse `json:"each"`
	Timeline []BusyStep     `json:"timeline"`
}

// ProcessorUse is the wall time for which one processor was not idle.
type ProcessorUse struct {
	ID   int           `json:"id"`
	Busy time.Duration `json:"busy_ns"`
}

// BusyStep is the mean number of busy processors from Start until the next step.
type BusyStep struct {
	Start    trace.Time `json:"start_ns"`
	MeanBusy float64    `json:"mean_busy"`
}

// Consumer adds up when each processor was busy.
type Consumer struct {
	window   trace.Window
	busy     []time.Duration // by processor
	timeline tally.Series

	current, highest int
	since            trace.Time
	capacity         time.Duration
}

// NewConsumer returns a consumer that has seen no event.
func NewConsumer(window trace.Window) *Consumer {
	return &Consumer{window: window, timeline: tally.NewSums(window.From)}
}

// Consume implements [trace.Consumer].
func (a *Consumer) Consume(c *trace.Chunk) {
	for _, e := range c.Of(trace.Kinds(trace.ProcStop, trace.MaxProcs, trace.TraceEnd)) {
		if e.Kind == trace.ProcStop {
			if busy := a.window.Overlap(e.Since(), e.Time); busy > 0 {
				*slab.Grow(&a.busy, slab.Slot(e.Proc)) += busy
				a.timeline.Spread(a.window.Clamp(e.Since()), a.window.Clamp(e.Time))
			}
			continue
		}
		if a.current != 0 { // the first value has held since the start
			if held := a.window.Overlap(a.since, e.Time); held > 0 {
				a.capacity += time.Duration(a.current) * held
				a.highest = max(a.highest, a.current)
			}
			a.since = e.Time
		}
		a.current = int(e.Value())
	}
}

// Result returns nil if the trace does not say how many processors there were.
func (a *Consumer) Result(window trace.Window, users, all *tally.States) *Processors {
	if a.capacity == 0 {
		return nil
	}
	p := &Processors{
		GOMAXPROCS: a.highest, Capacity: a.capacity, Program: users[trace.Running], Syscall: all[trace.Syscall],
		GC: all[trace.Assisting] + all[trace.Sweeping] + all[trace.Marking] + all[trace.MarkingIdle],
	}
	var busy time.Duration
	slab.Grow(&a.busy, slab.Slot(a.highest-1))
	for id, d := range a.busy {
		busy += d
		p.Each = append(p.Each, ProcessorUse{id, d})
	}
	p.MeanBusy = float64(busy) / float64(window.Length())
	p.Runtime = max(0, busy-p.Program-p.GC-p.Syscall)
	p.Idle = max(0, p.Capacity-p.Program-p.GC-p.Syscall-p.Runtime)
	steps, values := a.timeline.Steps(window.To)
	for i, step := range steps {
		p.Timeline = append(p.Timeline, BusyStep{step.From, values[i] / float64(step.Length())})
	}
	return p
}

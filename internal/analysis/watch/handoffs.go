package watch

import (
	"cmp"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Handoff is the waits at one stack that were ended from another.
type Handoff struct {
	// Waker is empty if a timer or the network ended them.
	Waiter, Waker stack.Stack
	State         trace.State
	// Timer is set if a timer ended them.
	Timer *Timer
	tally.Tally
	// ForBusy is the part that was ended by goroutines which themselves seldom wait on channels.
	ForBusy time.Duration
	Longest trace.Window
	// LongestWasFirst says that the goroutine had not waited before its longest wait.
	LongestWasFirst bool
}

// QueueWaits are the states in which one goroutine waits to hand something to another, or to take it.
const QueueWaits trace.StateSet = 1<<trace.BlockedChanSend | 1<<trace.BlockedChanReceive |
	1<<trace.BlockedSelect | 1<<trace.BlockedCond

// maxHandoffs bounds the memory for a program with very many stacks. Later pairs go uncounted.
const maxHandoffs = 200_000

type handoffs struct {
	window trace.Window
	all    map[[2]trace.StackID]*handoff
	last   []*handoff // by the waiter's StackID
}

type handoff struct {
	Handoff
	waiter, waker trace.StackID
}

func newHandoffs(window trace.Window) *handoffs {
	return &handoffs{window: window, all: map[[2]trace.StackID]*handoff{}}
}

func (a *handoffs) wake(g, waker *goroutine, e *trace.Event, answered bool) {
	if a.window.Touches(e.Since(), e.Time) {
		a.add(g, waker, e)
	}
	g.waited = true
	if QueueWaits.Has(e.From) && !answered {
		g.idle += a.window.Overlap(e.Since(), e.Time)
	}
}

func (a *handoffs) add(g, waker *goroutine, e *trace.Event) {
	last := slab.Grow(&a.last, slab.Slot(g.stack))
	h := *last
	if h == nil || h.waker != e.Stack {
		key := [2]trace.StackID{g.stack, e.Stack}
		h = a.all[key]
		if h == nil {
			if len(a.all) == maxHandoffs {
				return
			}
			h = &handoff{Handoff{State: e.From}, g.stack, e.Stack}
			a.all[key] = h
		}
		*last = h
	}
	wait := trace.Window{From: a.window.Clamp(e.Since()), To: a.window.Clamp(e.Time)}
	h.Add(wait.From, wait.To)
	if wait.Length() > h.Longest.Length() {
		h.Longest, h.LongestWasFirst = wait, !g.waited
	}
	if e.By() != slab.None && waker.idle < a.window.Overlap(waker.born, e.Time)/4 {
		h.ForBusy += wait.Length()
	}
}

// result returns the program's hand-offs with the most time.
func (a *handoffs) result(timers *timers, symbols trace.Symbols) (list []Handoff) {
	const most = 2000
	sorted := make([]*handoff, 0, len(a.all))
	for _, h := range a.all {
		sorted = append(sorted, h)
	}
	slices.SortFunc(sorted, func(a, b *handoff) int {
		return cmp.Or(cmp.Compare[time.Duration](b.Total, a.Total), cmp.Compare(a.waiter, b.waiter),
			cmp.Compare(a.waker, b.waker))
	})
	for _, h := range sorted[:min(most, len(sorted))] {
		h.Waiter, h.Waker = symbols.Stack(h.waiter), symbols.Stack(h.waker)
		if h.Waiter.IsPrograms() {
			if h.waker == trace.NoStack {
				h.Timer = timers.at(h.waiter)
			}
			list = append(list, h.Handoff)
		}
	}
	return list
}

package profiles

import (
	"github.com/goscope/goscope/internal/analysis/groups"
	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

// charges has what was booked to each charge.
type charges map[tally.Charge]*tally.Booked

func (totals charges) add(booked tally.Booked) {
	if total := totals[booked.Charge]; total != nil {
		total.Count += booked.Count
		total.Time += booked.Time
	} else {
		totals[booked.Charge] = new(booked)
	}
}

// stackTime books each span in the wanted states to a stack: the consumer behind every profile.
type stackTime struct {
	window  trace.Window
	kind    *profileKind
	origins *groups.Grouper
	scope   profileScope
	live    []goroutine
	byGroup []charges // by the index of the Grouper
	sampled bool      // the trace has CPU samples
}

type goroutine struct {
	own       trace.StackID // where the goroutine was last seen
	cause     trace.StackID // what made it runnable
	state     trace.State
	preempted bool // own is where it was preempted
	counted   bool // the wait under way has been counted
	// Charges wait in these until the goroutine's origin is known: the first few, and the rest.
	held []tally.Booked
	more charges
}

func (a *stackTime) Consume(c *trace.Chunk) {
	events := c.Events()
	for i := range events {
		e := &events[i]
		a.origins.Observe(e, &c.Symbols)
		switch {
		case e.Kind == trace.GoFound || e.Kind == trace.GoCreate:
			a.introduce(e)
		case trace.Transitions.Has(e.Kind):
			a.transition(e)
		case e.Kind == trace.GoStack && a.live[e.G].own == trace.NoStack:
			a.live[e.G].own = e.Stack
		case e.Kind == trace.CPUSample:
			a.sample(e)
		}
		a.scope.step(c, i)
	}
}

func (a *stackTime) introduce(e *trace.Event) {
	g := slab.Grow(&a.live, e.G)
	*g = goroutine{own: e.Stack, state: e.To, held: g.held[:0]}
	if e.Kind == trace.GoCreate {
		g.own, g.cause = e.Entry(), e.Stack
	}
}

func (a *stackTime) transition(e *trace.Event) {
	g := &a.live[e.G]
	length := a.scope.take(e)
	if length > 0 && a.kind.states.Has(e.From) {
		booked := tally.Booked{Charge: a.chargeFor(g, e), Time: length}
		if !g.counted {
			booked.Count, g.counted = 1, true
		}
		a.book(e.G, booked)
	}
	g.state = e.To
	g.counted = g.counted && e.Kind == trace.SyscallBlock // which only continues a call
	switch e.Kind {
	case trace.GoUnblock:
		g.cause = e.Stack
	case trace.GoExit, trace.GoCut:
		a.release(e)
	default:
		g.cause = trace.NoStack
		if e.Stack != trace.NoStack || e.To == trace.BlockedCoroutine {
			g.own, g.preempted = e.Stack, isPreemption(e)
		}
	}
}

func isPreemption(e *trace.Event) bool {
	return e.Kind == trace.GoStop || e.To == trace.BlockedPreempted
}

// chargeFor chooses the stack for the span that e closes.
func (a *stackTime) chargeFor(g *goroutine, e *trace.Event) tally.Charge {
	c := tally.Charge{Stack: g.own, State: e.From}
	switch {
	case e.From == trace.Runnable && a.kind.blamesWaker && g.cause != trace.NoStack:
		c.Stack = g.cause
	case e.From != trace.Running || e.Stack == trace.NoStack:
	// A preemption strikes at an arbitrary instant, so it shows what the goroutine
	// was busy with. The place where it blocks does not.
	case isPreemption(e):
		c.Stack = e.Stack
	case !g.preempted:
		c.EndStack = e.Stack
	}
	return c
}

func (a *stackTime) sample(e *trace.Event) {
	a.sampled = true
	if a.kind.usesSamples && a.scope.contains(e.G) && a.window.Holds(e.Time, e.Time) {
		a.book(e.G, tally.Booked{
			Charge: tally.Charge{Stack: e.Stack, State: a.live[e.G].state, Sampled: true}, Count: 1,
		})
	}
}

func (a *stackTime) book(s slab.Slot, booked tally.Booked) {
	const few = 8
	g := &a.live[s]
	switch group, final := a.origins.Of(s); {
	case final:
		made(slab.Grow(&a.byGroup, slab.Slot(group))).add(booked)
	case len(g.held) < few:
		g.held = append(g.held, booked)
	default:
		made(&g.more).add(booked)
	}
}

func made(totals *charges) charges {
	if *totals == nil {
		*totals = charges{}
	}
	return *totals
}

// release books what a goroutine that has ended still holds.
func (a *stackTime) release(e *trace.Event) {
	a.origins.Retire(e)
	g := &a.live[e.G]
	for _, held := range g.held {
		a.book(e.G, held)
	}
	for _, held := range g.more {
		a.book(e.G, *held)
	}
}

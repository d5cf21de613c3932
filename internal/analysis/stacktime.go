package analysis

import (
	"time"

	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

// charge says what some time is booked to.
type charge struct {
	origin originID
	stack  trace.StackID
	// If endStack is set, a goroutine ran from stack to endStack, by an unknown way.
	endStack trace.StackID
	state    trace.State
	sampled  bool // a CPU sample, which has a count and no time
}

type amount struct {
	count int64
	time  time.Duration
}

type charges map[charge]*amount

func (totals charges) add(c charge, booked amount) {
	total := totals[c]
	if total == nil {
		total = new(amount)
		totals[c] = total
	}
	total.count += booked.count
	total.time += booked.time
}

// stackTime books each span in the wanted states to a stack: the consumer behind every profile.
type stackTime struct {
	window      Window
	kind        *profileKind
	origins     origins
	annotations *annotations // nil unless restricted to tasks or regions
	live        []whereabouts
	totals      charges
}

type whereabouts struct {
	own       trace.StackID // where the goroutine was last seen
	cause     trace.StackID // what made it runnable
	state     trace.State
	preempted bool // own is where it was preempted
	counted   bool // the wait under way has been counted
	// Charges wait in these until the goroutine's origin is known: the first few, and the rest.
	held []heldCharge
	more charges
}

type heldCharge struct {
	charge
	amount
}

func (a *stackTime) Consume(c *trace.Chunk) {
	events := c.Events()
	for i := range events {
		e := &events[i]
		if e.Kind == trace.GoFound || e.Kind == trace.GoCreate {
			a.introduce(e, &c.Symbols)
		}
		if a.origins.canLearnFrom(e) {
			a.origins.learn(e, &c.Symbols)
		}
		switch {
		case trace.Transitions.Has(e.Kind):
			a.transition(e)
		case e.Kind == trace.GoStack && a.live[e.G].own == trace.NoStack:
			a.live[e.G].own = e.Stack
		case e.Kind == trace.CPUSample:
			a.sample(e)
		}
		if a.annotations != nil {
			a.annotations.step(c, i)
			if e.Kind == trace.GoExit || e.Kind == trace.GoCut {
				a.annotations.scope.forget(e.G)
			}
		}
	}
}

func (a *stackTime) introduce(e *trace.Event, symbols *trace.Symbols) {
	a.origins.introduce(e, symbols)
	g := slab.Grow(&a.live, e.G)
	*g = (whereabouts{own: e.Stack, state: e.To, held: g.held[:0]})
	if e.Kind == trace.GoCreate {
		g.own, g.cause = e.Entry(), e.Stack
	}
}

func (a *stackTime) transition(e *trace.Event) {
	g := &a.live[e.G]
	length := a.window.overlap(e.Since(), e.Time)
	if a.annotations != nil {
		length = a.annotations.scope.take(e.G, e.Time)
	}
	if length > 0 && a.kind.states.Has(e.From) {
		booked := amount{time: length}
		if !g.counted {
			booked.count, g.counted = 1, true
		}
		a.book(e.G, a.chargeFor(g, e), booked)
	}
	g.state = e.To
	g.counted = g.counted && e.Kind == trace.SyscallBlock // which only continues a call
	switch e.Kind {
	case trace.GoUnblock:
		g.cause = e.Stack
	case trace.GoExit, trace.GoCut:
		a.release(e.G)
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
func (a *stackTime) chargeFor(g *whereabouts, e *trace.Event) charge {
	c := charge{stack: g.own, state: e.From}
	switch {
	case e.From == trace.Runnable && a.kind.blamesWaker && g.cause != trace.NoStack:
		c.stack = g.cause
	case e.From != trace.Running || e.Stack == trace.NoStack:
	// A preemption strikes at an arbitrary instant, so it shows what the goroutine
	// was busy with. The place where it blocks does not.
	case isPreemption(e):
		c.stack = e.Stack
	case !g.preempted:
		c.endStack = e.Stack
	}
	return c
}

func (a *stackTime) sample(e *trace.Event) {
	inScope := a.annotations == nil || a.annotations.scope.contains(e.G)
	if a.kind.usesSamples && inScope && a.window.holds(e.Time, e.Time) {
		a.book(e.G, charge{stack: e.Stack, state: a.live[e.G].state, sampled: true}, amount{count: 1})
	}
}

func (a *stackTime) book(s slab.Slot, c charge, booked amount) {
	const few = 8
	switch g, m := &a.live[s], a.origins.live[s]; {
	case !m.pending:
		c.origin = m.origin
		a.totals.add(c, booked)
	case len(g.held) < few:
		g.held = append(g.held, heldCharge{c, booked})
	default:
		if g.more == nil {
			g.more = charges{}
		}
		g.more.add(c, booked)
	}
}

// release books what a goroutine that has ended still holds.
func (a *stackTime) release(s slab.Slot) {
	a.origins.forget(s)
	g := &a.live[s]
	for _, held := range g.held {
		a.book(s, held.charge, held.amount)
	}
	for c, booked := range g.more {
		a.book(s, c, *booked)
	}
}

package analysis

import (
	"slices"
	"time"

	"github.com/goscope/goscope/internal/histogram"
	"github.com/goscope/goscope/internal/slab"
	"github.com/goscope/goscope/internal/trace"
)

// Wakeups are the times that a timer or the network made goroutines runnable at
// one place, itself or through a goroutine that passed the news straight on.
// Unlike a batch job's queue, their waits for a processor delay a response.
type Wakeups struct {
	Stack  Stack
	Delays histogram.Histogram
	// Late are those that waited for at least LateWakeup, and Ran is how long all then ran.
	Late  Tally
	Worst Window
	Ran   time.Duration
}

// LateWakeup is twice the time for which the scheduler lets a goroutine run.
const LateWakeup = 20 * time.Millisecond

type wakeups struct {
	window Window
	live   []riser // by slot
	list   []*Wakeups
	sites  stackFacts[*Wakeups]
	// queued counts the goroutines that are waiting so, and ahead is what runs meanwhile.
	queued int
	ahead  activity
}

type riser struct {
	site    *Wakeups // from such a wake-up until it blocks again
	started trace.Time
	stack   trace.StackID
	queued  bool
}

func newWakeups(window Window) *wakeups {
	a := &wakeups{window: window, live: make([]riser, 1)}
	a.sites = perPlace(&a.list, func(s Stack) *Wakeups { return &Wakeups{Stack: s} })
	return a
}

func (a *wakeups) Consume(c *trace.Chunk) {
	events := c.Events()
	for i := range events {
		e := &events[i]
		if a.queued > 0 && a.window.holds(e.Time, e.Time) {
			a.ahead.add(e)
		}
		switch {
		case e.Kind <= trace.GoCreate:
			*slab.Grow(&a.live, e.G) = riser{stack: e.Stack}
		case e.Kind == trace.GoUnblock:
			a.wake(e, &c.Symbols)
		case e.From != trace.NotExist:
			g := &a.live[e.G]
			if g.site != nil {
				a.follow(g, e)
			}
			if e.Kind == trace.GoBlock {
				g.stack, g.site = e.Stack, nil
			}
		}
	}
}

func (a *wakeups) wake(e *trace.Event, symbols *trace.Symbols) {
	const (
		outside  trace.StateSet = 1<<trace.BlockedSleep | 1<<trace.BlockedNetwork
		straight                = 200 * time.Microsecond
	)
	g, waker := &a.live[e.G], &a.live[e.By()]
	passedOn := waker.site != nil && e.Time-waker.started < straight
	if outside.Has(e.From) || receiving.Has(e.From) && (e.By() == slab.None || passedOn) {
		if g.site = a.sites.of(g.stack, symbols); g.site != nil {
			g.queued = true
			a.queued++
		}
	}
}

func (a *wakeups) follow(g *riser, e *trace.Event) {
	span := Window{e.Since(), e.Time}
	counts := a.window.holds(span.From, span.To)
	switch {
	case g.queued:
		g.queued, g.started = false, e.Time
		if a.queued--; !counts {
			return
		}
		if g.site.Delays.Add(span.Length()); span.Length() >= LateWakeup {
			g.site.Late.add(span.From, span.To)
		}
		if span.Length() > g.site.Worst.Length() {
			g.site.Worst = span
		}
	case e.From.Executing() && counts:
		g.site.Ran += span.Length()
	}
}

func (a *wakeups) result() []*Wakeups {
	return slices.DeleteFunc(a.list, func(w *Wakeups) bool { return w.Delays.Count() == 0 })
}

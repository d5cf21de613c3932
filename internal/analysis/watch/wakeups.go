package watch

import (
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/histogram"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Wakeups are the times that a timer or the network made goroutines runnable at
// one place, itself or through a goroutine that passed the news straight on.
// Unlike a batch job's queue, their waits for a processor delay a response.
type Wakeups struct {
	Stack  stack.Stack
	Delays histogram.Histogram
	// Late are those that waited for at least LateWakeup, and Ran is how long all then ran.
	Late  tally.Tally
	Worst trace.Window
	Ran   time.Duration

	number int32
}

// LateWakeup is twice the time for which the scheduler lets a goroutine run.
const LateWakeup = 20 * time.Millisecond

type wakeups struct {
	window trace.Window
	list   []*Wakeups
	sites  trace.PerStack[*Wakeups]
	// queued counts the goroutines that are waiting so, and ahead is what runs meanwhile.
	queued int
	ahead  tally.Activity
}

// openWakeup is a goroutine's part in this, from such a wake-up until it blocks again.
type openWakeup struct {
	queued    bool
	site      int32 // in the list, counted from 1
	started   trace.Time
	ranBefore time.Duration
}

func newWakeups(window trace.Window) *wakeups {
	a := &wakeups{window: window}
	a.sites = trace.PerPlace(&a.list, stack.Stack.Place, func(s stack.Stack) *Wakeups {
		return &Wakeups{Stack: s, number: int32(len(a.list) + 1)}
	})
	return a
}

func (a *wakeups) wake(g, waker *goroutine, e *trace.Event, symbols *trace.Symbols) {
	const (
		outside  trace.StateSet = 1<<trace.BlockedSleep | 1<<trace.BlockedNetwork
		straight                = 200 * time.Microsecond
	)
	passedOn := waker.site != 0 && e.Time-waker.started < straight
	fromOutside := outside.Has(e.From) || (passedOn || e.By() == slab.None) && receiving.Has(e.From)
	if fromOutside && a.window.Holds(e.Time, e.Time) {
		if site := a.sites.Of(g.stack, symbols); site != nil {
			g.site, g.queued, g.ranBefore = site.number, true, g.ran
			a.queued++
		}
	}
}

func (a *wakeups) start(g *goroutine, e *trace.Event) {
	site, delay := a.list[g.site-1], trace.Window{From: e.Since(), To: a.window.Clamp(e.Time)}
	g.queued, g.started = false, e.Time
	a.queued--
	site.Delays.Add(delay.Length())
	if delay.Length() >= LateWakeup {
		site.Late.Add(delay.From, delay.To)
	}
	if delay.Length() > site.Worst.Length() {
		site.Worst = delay
	}
}

func (a *wakeups) rest(g *goroutine) {
	if g.site != 0 {
		a.list[g.site-1].Ran += g.ran - g.ranBefore
		g.site = 0
	}
}

func (a *wakeups) result() []*Wakeups {
	return slices.DeleteFunc(a.list, func(w *Wakeups) bool { return w.Delays.Count() == 0 })
}

// Package locks measures the waits for mutexes, and finds who held them meanwhile.
package locks

import (
	"cmp"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/analysis/history"
	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Locks describes the waits for any Mutex or RWMutex. A trace does not tell one lock from another.
type Locks struct {
	// Waiters counts the goroutines that wait, and Contended is 1 while any does.
	Waiters, Contended *tally.Gauge
	// Holds are by falling time.
	Holds []*Hold
}

// LongHold is longer than the scheduler lets a goroutine run, or keeps one waiting for its turn.
const LongHold = 25 * time.Millisecond

// Hold is the times that the code at one place kept others waiting, up to its unlock.
type Hold struct {
	Unlock stack.Stack
	tally.Tally
	// Long are those of at least LongHold.
	Long tally.Tally
	// ByStack are what the holder was doing meanwhile, in a sample of the times. Only the first few Holds have them.
	ByStack []critical.StackTime

	sample history.Sample
}

// Consumer charges the time between two hand-offs to the goroutine that ends it. Charging
// a wait to whoever ends it would blame the quick holders that pass a lock down its queue.
type Consumer struct {
	Locks
	window  trace.Window
	history *history.History
	live    []lockUser // by slot
	isLock  trace.PerStack[bool]
	holds   trace.PerStack[*Hold]
}

type lockUser struct {
	waiting bool
	since   trace.Time // when it last got a lock after waiting, or handed one on
}

// NewConsumer returns a consumer that must follow the history, in step.
func NewConsumer(window trace.Window, h *history.History) *Consumer {
	a := &Consumer{
		Locks:  Locks{Waiters: tally.NewGauge(window), Contended: tally.NewGauge(window)},
		window: window, history: h,
		isLock: trace.PerStack[bool]{Find: func(s stack.Stack) bool { return s.WaitsForLock() && s.IsPrograms() }},
	}
	a.holds = trace.PerPlace(&a.Holds, stack.Stack.Place, func(s stack.Stack) *Hold { return &Hold{Unlock: s} })
	return a
}

// Consume implements [trace.Consumer].
func (a *Consumer) Consume(c *trace.Chunk) {
	for _, i := range a.history.Syncs(c) {
		if e := &c.Events()[i]; e.From == trace.BlockedSync {
			a.wake(e, a.history.At(c, i), &c.Symbols)
		} else {
			a.block(e, &c.Symbols)
		}
	}
}

func (a *Consumer) block(e *trace.Event, symbols *trace.Symbols) {
	if a.isLock.Of(e.Stack, symbols) {
		slab.Grow(&a.live, e.G).waiting = true
		a.Waiters.Add(e.Time, +1)
		if a.Waiters.Level == 1 {
			a.Contended.Add(e.Time, +1)
		}
	}
}

func (a *Consumer) wake(e *trace.Event, unlock history.Moment, symbols *trace.Symbols) {
	if slab.Grow(&a.live, e.G).waiting {
		a.live[e.G] = lockUser{since: e.Time}
		a.Waiters.Add(e.Time, -1)
		if a.Waiters.Level == 0 {
			a.Contended.Add(e.Time, -1)
		}
		a.handOff(e, unlock, symbols)
	}
}

func (a *Consumer) handOff(e *trace.Event, unlock history.Moment, symbols *trace.Symbols) {
	const sample = 256
	holder := slab.Grow(&a.live, e.By())
	from := max(e.Since(), holder.since, a.window.From)
	holder.since = e.Time
	if hold := a.holds.Of(e.Stack, symbols); hold != nil && a.window.Holds(e.Time, e.Time) {
		hold.Add(from, e.Time)
		if e.Time-from >= LongHold {
			hold.Long.Add(from, e.Time)
		}
		hold.sample.Add(sample, unlock, e.Time-from)
	}
}

// Result takes the window that the trace covered. The walker finds what the holders were doing.
func (a *Consumer) Result(window trace.Window, w *critical.Walker) Locks {
	a.Waiters.End(window)
	a.Contended.End(window)
	a.Holds = slices.DeleteFunc(a.Holds, func(h *Hold) bool { return h.Count == 0 })
	slices.SortStableFunc(a.Holds, func(a, b *Hold) int { return cmp.Compare(b.Total, a.Total) })
	const most = 3
	for _, hold := range a.Holds[:min(most, len(a.Holds))] {
		hold.ByStack = w.EvenSample(&hold.sample, most)
	}
	return a.Locks
}

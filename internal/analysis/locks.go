package analysis

import (
	"cmp"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Locks describes the waits for any Mutex or RWMutex. A trace does not tell one lock from another.
type Locks struct {
	// Waiters counts the goroutines that wait, and Contended is 1 while any does.
	Waiters, Contended *Gauge
	// Holds are by falling time.
	Holds []*Hold
}

// LongHold is longer than the scheduler lets a goroutine run, or keeps one waiting for its turn.
const LongHold = 25 * time.Millisecond

// Hold is the times that the code at one place kept others waiting, up to its unlock.
type Hold struct {
	Unlock stack.Stack
	Tally
	// Long are those of at least LongHold.
	Long Tally
	// Legs are what the holder was doing meanwhile, in a sample of the times. Only the first few Holds have them.
	Legs []Leg

	episodes episodes
}

// locks charges the time between two hand-offs to the goroutine that ends it. Charging
// a wait to whoever ends it would blame the quick holders that pass a lock down its queue.
type locks struct {
	Locks
	window  Window
	history *history
	live    []lockUser // by slot
	isLock  stackFacts[bool]
	holds   stackFacts[*Hold]
}

type lockUser struct {
	waiting bool
	since   trace.Time // when it last got a lock after waiting, or handed one on
}

// newLocks returns a consumer that must follow the history, in step.
func newLocks(window Window, h *history) *locks {
	a := &locks{
		Locks:  Locks{Waiters: newGauge(window), Contended: newGauge(window)},
		window: window, history: h,
		isLock: stackFacts[bool]{find: func(s stack.Stack) bool { return s.WaitsForLock() && s.IsPrograms() }},
	}
	a.holds = perPlace(&a.Holds, func(s stack.Stack) *Hold { return &Hold{Unlock: s} })
	return a
}

func (a *locks) Consume(c *trace.Chunk) {
	for _, i := range a.history.Syncs {
		if e := &c.Events()[i]; e.From == trace.BlockedSync {
			a.wake(e, a.history.At(c, i), &c.Symbols)
		} else {
			a.block(e, &c.Symbols)
		}
	}
}

func (a *locks) block(e *trace.Event, symbols *trace.Symbols) {
	if a.isLock.of(e.Stack, symbols) {
		slab.Grow(&a.live, e.G).waiting = true
		a.Waiters.add(e.Time, +1)
		if a.Waiters.level == 1 {
			a.Contended.add(e.Time, +1)
		}
	}
}

func (a *locks) wake(e *trace.Event, unlock moment, symbols *trace.Symbols) {
	if slab.Grow(&a.live, e.G).waiting {
		a.live[e.G] = lockUser{since: e.Time}
		a.Waiters.add(e.Time, -1)
		if a.Waiters.level == 0 {
			a.Contended.add(e.Time, -1)
		}
		a.handOff(e, unlock, symbols)
	}
}

func (a *locks) handOff(e *trace.Event, unlock moment, symbols *trace.Symbols) {
	const sample = 256
	holder := slab.Grow(&a.live, e.By())
	from := max(e.Since(), holder.since, a.window.From)
	holder.since = e.Time
	if hold := a.holds.of(e.Stack, symbols); hold != nil && a.window.holds(e.Time, e.Time) {
		hold.add(from, e.Time)
		if e.Time-from >= LongHold {
			hold.Long.add(from, e.Time)
		}
		hold.episodes.add(sample, unlock, e.Time-from)
	}
}

// result takes the window that the trace covered. The walker finds what the holders were doing.
func (a *locks) result(window Window, w *walker) Locks {
	a.Waiters.end(window)
	a.Contended.end(window)
	a.Holds = slices.DeleteFunc(a.Holds, func(h *Hold) bool { return h.Count == 0 })
	slices.SortStableFunc(a.Holds, func(a, b *Hold) int { return cmp.Compare(b.Total, a.Total) })
	const most = 3
	for _, hold := range a.Holds[:min(most, len(a.Holds))] {
		hold.Legs = w.evenSample(&hold.episodes, most)
	}
	return a.Locks
}

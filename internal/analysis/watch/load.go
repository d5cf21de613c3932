package watch

import (
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/format/trace"
)

// Load says how many goroutines were at work.
type Load struct {
	// Busy counts those that hold a processor, but not to mark on an idle one.
	Busy *tally.Gauge
	// Alone is the time for which just one worked, in long bouts of work.
	Alone     time.Duration
	AloneSpan trace.Window
	AloneIn   []tally.Weighted
}

// A bout of work ends when nothing has run for a while.
const (
	boutGap      = time.Millisecond
	shortestBout = 50 * time.Millisecond
)

// counts is how many goroutines are busy, times oneBusy, and how many work, so that one addition changes both.
type counts int64

const oneBusy counts = 1 << 32

func (c counts) busy() int64    { return int64(c >> 32) }
func (c counts) working() int32 { return int32(c) }

// countsOf is a table, because a branch on a state would be mispredicted.
var countsOf = [256]counts{
	trace.Running: oneBusy + 1, trace.Assisting: oneBusy + 1, trace.Sweeping: oneBusy + 1, trace.Syscall: oneBusy + 1,
	trace.Marking: oneBusy,
}

type load struct {
	Load
	window trace.Window
	now    counts
	since  trace.Time
	alone  tally.Activity

	// wasAlone says, for each event of the chunk, whether just one worked up to it.
	wasAlone []bool

	boutStart   trace.Time
	aloneInBout time.Duration
}

func newLoad(window trace.Window) *load {
	return &load{Load: Load{Busy: tally.NewGauge(window)}, window: window, since: window.From, boutStart: window.From}
}

func (a *load) count(events []trace.Event) {
	a.wasAlone = slices.Grow(a.wasAlone[:0], len(events))[:len(events)]
	for i := 0; i < len(events); i++ {
		i += a.countWithinStep(events[i:], a.wasAlone[i:])
		if i < len(events) {
			a.wasAlone[i] = a.now.working() == 1
			a.countAny(&events[i])
		}
	}
}

func (a *load) countAny(e *trace.Event) {
	now := a.window.Clamp(e.Time)
	if a.now.working() == 0 && now-a.since >= boutGap {
		a.endBout(now)
	} else if a.now.working() == 1 {
		a.aloneInBout += now - a.since
	}
	change := countsOf[e.To] - countsOf[e.From]
	a.Busy.Add(now, (a.now+change).busy()-a.now.busy())
	a.since, a.now = now, a.now+change
}

// countWithinStep is countAny with its figures in registers. It stops at the edge of the gauge's step, or at a gap.
func (a *load) countWithinStep(events []trace.Event, wasAlone []bool) int {
	edge, since, now := min(a.Busy.Edge, a.window.To), a.since, a.now
	var area int64
	var alone time.Duration
	i := 0
	for wasAlone = wasAlone[:len(events)]; i < len(events); i++ {
		e := &events[i]
		length := e.Time - since
		if e.Time >= edge || uint64(length) >= uint64(boutGap) {
			break
		}
		area += now.busy() * int64(length)
		wasAlone[i] = now.working() == 1
		if now.working() != 1 {
			length = 0
		}
		alone += length
		since, now = e.Time, now+countsOf[e.To]-countsOf[e.From]
	}
	a.Busy.Level, a.Busy.Area, a.Busy.Since = now.busy(), a.Busy.Area+area, since
	a.since, a.now, a.aloneInBout = since, now, a.aloneInBout+alone
	return i
}

func (a *load) endBout(next trace.Time) {
	if a.since-a.boutStart >= shortestBout {
		a.Alone += a.aloneInBout
		a.AloneSpan = a.AloneSpan.Cover(trace.Window{From: a.boutStart, To: a.since})
	}
	a.boutStart, a.aloneInBout = next, 0
}

func (a *load) result(window trace.Window, symbols trace.Symbols) Load {
	a.endBout(window.To)
	a.Busy.End(window)
	a.AloneIn = a.alone.Result(symbols)
	return a.Load
}

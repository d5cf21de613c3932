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

// Tables, because a branch on a state would be mispredicted.
var (
	isBusy    = [32]int8{trace.Running: 1, trace.Assisting: 1, trace.Sweeping: 1, trace.Syscall: 1, trace.Marking: 1}
	isWorking = [32]int8{trace.Running: 1, trace.Assisting: 1, trace.Sweeping: 1, trace.Syscall: 1}
)

type load struct {
	Load
	window  trace.Window
	working int
	since   trace.Time
	alone   tally.Activity

	// workingBefore has, for each event of the chunk, how many worked up to it: 0, 1, or 2 for more.
	workingBefore []uint8

	boutStart   trace.Time
	aloneInBout time.Duration
}

func newLoad(window trace.Window) *load {
	return &load{Load: Load{Busy: tally.NewGauge(window)}, window: window, since: window.From, boutStart: window.From}
}

// count goes through a chunk with its figures in registers, and leaves them only at the edge of a step or after a gap.
func (a *load) count(events []trace.Event) {
	a.workingBefore = slices.Grow(a.workingBefore[:0], len(events))[:len(events)]
	before, busy := a.workingBefore, a.Busy
	since, working, level, area, alone := a.since, a.working, busy.Level, busy.Area, a.aloneInBout
	for i := range events {
		e := &events[i]
		now := a.window.Clamp(e.Time)
		if now >= busy.Edge || now-since >= boutGap {
			busy.Level, busy.Area, busy.Since, a.since, a.aloneInBout = level, area, since, since, alone
			busy.Add(now, 0)
			if working == 0 && now-since >= boutGap {
				a.endBout(now)
			}
			area, alone = busy.Area-level*int64(now-since), a.aloneInBout
		}
		before[i] = uint8(min(working, 2))
		area, alone = area+level*int64(now-since), alone+time.Duration(before[i]&1)*(now-since)
		working += int(isWorking[e.To%32] - isWorking[e.From%32])
		level += int64(isBusy[e.To%32] - isBusy[e.From%32])
		since = now
	}
	busy.Level, busy.Area, busy.Since = level, area, since
	a.since, a.working, a.aloneInBout = since, working, alone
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

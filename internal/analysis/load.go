package analysis

import (
	"time"

	"github.com/goscope/goscope/internal/trace"
)

// Load says how many goroutines were at work.
type Load struct {
	// Busy counts those that hold a processor, but not to mark on an idle one.
	Busy *Gauge
	// Alone is the time for which just one worked, in long bouts of work.
	Alone     time.Duration
	AloneSpan Window
	AloneIn   []Weighted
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
	window  Window
	working int
	since   trace.Time
	alone   activity

	boutStart trace.Time
	inBout    [4]time.Duration // by the number working: none, one, or more
}

func newLoad(window Window) *load {
	return &load{Load: Load{Busy: newGauge(window)}, window: window, since: window.From, boutStart: window.From}
}

func (a *load) Consume(c *trace.Chunk) {
	events := c.Events()
	for i := range events {
		e := &events[i]
		now := a.window.clamp(e.Time)
		if now-a.since >= boutGap && a.working == 0 {
			a.endBout(now)
		}
		if a.working == 1 && now == e.Time {
			a.alone.add(e)
		}
		a.inBout[min(a.working, 2)%4] += now - a.since
		a.working, a.since = a.working+int(isWorking[e.To%32]-isWorking[e.From%32]), now
		a.Busy.add(now, int64(isBusy[e.To%32]-isBusy[e.From%32]))
	}
}

func (a *load) endBout(next trace.Time) {
	if a.since-a.boutStart >= shortestBout {
		a.Alone += a.inBout[1]
		a.AloneSpan = a.AloneSpan.Cover(Window{a.boutStart, a.since})
	}
	a.boutStart, a.inBout = next, [4]time.Duration{}
}

func (a *load) result(window Window, symbols trace.Symbols) Load {
	a.endBout(window.To)
	a.Busy.end(window)
	a.AloneIn = a.alone.result(symbols)
	return a.Load
}

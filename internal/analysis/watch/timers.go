package watch

import (
	"math"
	"time"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

// Timer is the rhythm of the waits at one stack that a timer ended.
type Timer struct {
	tally.Tally
	// Lone are those that came after several answers over the network with no such wait between them.
	Lone tally.Tally
	// Repeats counts those that followed another of the same goroutine's here. The figures below are of these.
	Repeats int64
	// OnBeat counts those that ended at a round period from the first, without drift.
	OnBeat int64
	// Grown are those that were about twice as long as the one before, as in a back-off.
	Grown tally.Tally
	// Empty counts those before which the goroutine had done nothing that shows, as in a poll.
	Empty int64

	shortest time.Duration
}

// KeepsRate reports whether the wake-ups are those of a ticker or a rate limiter. The Timer may be nil.
func (t *Timer) KeepsRate() bool { return t != nil && 2*t.OnBeat > t.Repeats && !t.hasOneLength() }

// hasOneLength reports whether every wait is just over the same whole milliseconds.
// Goroutines that take turns at such a sleep may have a round period by chance.
func (t *Timer) hasOneLength() bool {
	const overshoot = 500 * time.Microsecond
	return t.Count > 2 && t.Mean()-t.shortest.Truncate(time.Millisecond) < overshoot
}

// EmptyRun is the most that a goroutine runs for just to wake up, look at a variable and sleep again.
const EmptyRun = 20 * time.Microsecond

// timerWaits are the states that a timer can end.
const timerWaits trace.StateSet = 1<<trace.BlockedSleep | 1<<trace.BlockedSelect | 1<<trace.BlockedChanReceive

type timers struct {
	window  trace.Window
	byStack []*Timer
	ever    tally.Weights // counts of the waits, in the window or not
	loops   []timerLoop   // by slot
}

// timerLoop is a goroutine's latest waits for a timer, as far as they were at one stack.
type timerLoop struct {
	stack trace.StackID
	last  trace.Window
	ran   time.Duration
	// The beat began with a wake-up, and has lasted for some periods since.
	beatBegan trace.Time
	periods   int64
	shortest  time.Duration
	lostBeat  bool
}

func (a *timers) wake(g *goroutine, e *trace.Event) {
	// An attempt may wait for a dial, a head and a body.
	const oneAttempt = 3
	loop, wait := slab.Grow(&a.loops, e.G), trace.Window{From: e.Since(), To: e.Time}
	a.ever.Add(g.stack, 1)
	if a.window.Holds(wait.From, wait.To) {
		t := a.add(g.stack, wait)
		if g.answers > oneAttempt {
			t.Lone.Add(wait.From, wait.To)
		}
		if loop.stack == g.stack && loop.last.To > g.born {
			t.repeat(loop, wait, !g.acted && g.ran-loop.ran < EmptyRun)
		} else {
			*loop = timerLoop{beatBegan: wait.To}
		}
	}
	loop.stack, loop.last, loop.ran = g.stack, wait, g.ran
	g.acted, g.answers = false, 0
}

func (a *timers) add(id trace.StackID, wait trace.Window) *Timer {
	t := slab.Grow(&a.byStack, slab.Slot(id))
	if *t == nil {
		*t = &Timer{shortest: wait.Length()}
	}
	(*t).Add(wait.From, wait.To)
	(*t).shortest = min((*t).shortest, wait.Length())
	return *t
}

func (t *Timer) repeat(loop *timerLoop, wait trace.Window, empty bool) {
	t.Repeats++
	if empty {
		t.Empty++
	}
	if growth := tally.Ratio(int64(wait.Length()), int64(loop.last.Length())); growth >= 1.4 && growth <= 4 {
		t.Grown.Add(wait.From, wait.To)
	}
	if loop.staysOnBeat(wait) {
		t.OnBeat++
	}
}

// staysOnBeat tells a ticker from a sleep. A sleep lasts at least its round
// length, so the work between two makes them drift.
func (l *timerLoop) staysOnBeat(wait trace.Window) bool {
	// An idle process looks at its timers once a millisecond.
	const jitter = 1300 * time.Microsecond
	gap := wait.To - l.last.To
	if l.periods > 0 && (gap-(l.last.To-l.beatBegan)/time.Duration(l.periods)).Abs() > 2*jitter {
		l.beatBegan, l.periods, l.lostBeat = wait.To, 0, true // it missed a tick, or has no beat
		return false
	}
	if l.periods == 0 || wait.Length() < l.shortest {
		l.shortest = wait.Length()
	}
	l.periods++
	if l.lostBeat && l.periods < 3 { // one or two periods are often round by chance
		return false
	}
	period := float64(wait.To-l.beatBegan) / float64(l.periods)
	// People choose a period of whole milliseconds and two digits, or a rate such as 150 or 300 a second.
	digit := math.Pow(10, math.Floor(math.Log10(period)))
	roundPeriod := roundTo(period, max(digit/10, float64(time.Millisecond)))
	roundRate := roundTo(1/period, 1/digit/20)
	for _, round := range [2]float64{roundPeriod, 1 / roundRate} {
		if math.Abs(period-round)*float64(l.periods) < float64(jitter) && l.shortest < time.Duration(round) {
			return true
		}
	}
	return false
}

func roundTo(x, unit float64) float64 { return math.Round(x/unit) * unit }

func (a *timers) at(id trace.StackID) *Timer {
	if int(id) >= len(a.byStack) {
		return nil
	}
	return a.byStack[id]
}

package analysis

import (
	"math"
	"time"

	"github.com/goscope/goscope/internal/analysis/journal"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// leg says what a step of a critical path was spent on.
type leg struct {
	// A running goroutine went from stack to endStack.
	stack, endStack trace.StackID
	// waiter is the nearest code of the user's that was waiting for this.
	waiter trace.StackID
	state  trace.State
	how    manner
}

// manner qualifies a leg's state.
type manner uint8

const (
	byTimer    manner = 1 << iota // a timer ended the wait
	inPause                       // runnable while the world was stopped
	behindLock                    // a goroutine further along was waiting for a lock
	sampled                       // a CPU sample, which takes no time
	idle                          // after the last goroutine ended
	joinedLate                    // the rest of a timer's wait, from when another goroutine came to wait for it
)

// step is a stretch of a critical path.
type step struct {
	leg
	Window
}

// walker follows critical paths through a journal.
type walker struct {
	journal *journal.Journal
	symbols *trace.Symbols
	// calls are the stacks that wait for an answer over the network.
	calls                              map[trace.StackID]bool
	timers                             *timers
	inModule, isOwn, isPrograms, locks stackFacts[bool]
	polling                            stackFacts[string]
	entries                            int // read so far
}

func newWalker(j *journal.Journal, watched *watcher, modules stack.Modules, symbols *trace.Symbols) *walker {
	return &walker{
		journal: j, symbols: symbols, calls: watched.calls.stacks, timers: watched.timers, isOwn: stackFacts[bool]{find: modules.HasOwn},
		inModule: stackFacts[bool]{find: stack.Stack.InModule}, locks: stackFacts[bool]{find: stack.Stack.WaitsForLock},
		isPrograms: stackFacts[bool]{find: stack.Stack.IsPrograms}, polling: stackFacts[string]{find: pollingFunction},
	}
}

// wakerMatters holds the waits that another goroutine's progress ends. Timers and
// the network are polled by whoever happens to run, and the GC's waits are best left as such.
const wakerMatters trace.StateSet = 1<<trace.BlockedUnknown | 1<<trace.BlockedSelect | 1<<trace.BlockedCond | 1<<trace.BlockedSync |
	1<<trace.BlockedChanSend | 1<<trace.BlockedChanReceive | 1<<trace.BlockedSynctest | 1<<trace.BlockedCoroutine

// walk is one path on its way backwards.
type walk struct {
	*walker
	window Window
	into   *pathTotals
	owner  uint64     // the goroutine that the path is on, if the journal tells
	now    trace.Time // all after this is accounted for

	// left are the latest waits at which the path went over to a waker, and has not come back.
	left []departure
	// waiter is the last such wait in the user's own code, and lockSince the earliest for a lock.
	waiter      trace.StackID
	waiterSince trace.Time
	lockSince   trace.Time
	// endedBy is the waker's stack while the rest of a departure's wait is booked.
	endedBy trace.StackID
}

type departure struct {
	stopped  trace.Time
	previous journal.Ref
	stack    trace.StackID
	endedBy  trace.StackID
	state    trace.State
	owner    uint64
	// habitSince is when the goroutine is first known to have waited at this stack, once that has been looked up.
	habitSince trace.Time
	lookedUp   bool
}

// follow adds up the steps of the path that leads to a moment, last first. They
// are cut to the window, and leave no gap in it.
func (w *walker) follow(end moment, window Window, into *pathTotals) {
	k := &walk{walker: w, window: window, into: into, now: window.To, lockSince: window.To}
	at, endStack, preempted := end.head, end.stack, false
	var e journal.Entry
	if end.time < window.To {
		k.book(leg{how: idle}, end.time)
	}
	for k.now > k.window.From {
		if at == journal.None {
			k.book(leg{state: trace.NotExist, stack: endStack}, 0)
			return
		}
		stayed := at == e.Previous
		w.journal.Read(at, &e)
		w.entries++
		if e.Owner != 0 || !stayed { // what came before the trace has no owner
			k.owner = e.Owner
		}
		if e.Kind == journal.Sample {
			k.sample(&e)
			at = e.Previous
			continue
		}
		// A preemption strikes at an arbitrary instant, so it shows what the goroutine was busy with.
		if preempted || e.Stack == trace.NoStack {
			k.book(leg{state: trace.Running, stack: endStack}, e.Resumed)
		} else {
			k.book(leg{state: trace.Running, stack: e.Stack, endStack: endStack}, e.Resumed)
		}
		queuedAt := e.Stack
		if e.Kind == journal.Birth && e.WakerStack != trace.NoStack {
			queuedAt = e.WakerStack // the entry is often just a wrapper
		}
		if e.Paused > 0 {
			k.book(leg{state: trace.Runnable, stack: queuedAt, how: inPause}, e.Resumed-e.Paused)
		}
		k.book(leg{state: trace.Runnable, stack: queuedAt}, e.Woken)
		at, endStack = k.cross(&e, endStack)
		preempted = e.State == trace.Runnable && e.Kind == journal.Wait
	}
}

// lateJoin is longer than goroutines that are started together take to reach their first waits.
const lateJoin = 5 * time.Millisecond

// cross accounts for the wait of an entry, after which its goroutine was next seen at a stack. It returns where the path goes on.
func (k *walk) cross(e *journal.Entry, next trace.StackID) (journal.Ref, trace.StackID) {
	const timed trace.StateSet = 1<<trace.BlockedSelect | 1<<trace.BlockedChanReceive
	var left *departure
	if len(k.left) > 0 {
		left = &k.left[len(k.left)-1]
	}
	own := leg{state: e.State, stack: e.Stack}
	switch {
	case e.Kind == journal.Birth && e.Waker == journal.None && left != nil: // time.AfterFunc, as under a context's deadline
		return k.goBack(leg{state: left.state, stack: left.stack, how: byTimer})
	case e.Kind == journal.Birth:
		return e.Waker, e.WakerStack
	case e.Stopped >= k.now:
	case e.Waker != journal.None && wakerMatters.Has(e.State) && (e.WakerStack == trace.NoStack || k.isPrograms.of(e.WakerStack, k.symbols)):
		k.leave(e)
		return e.Waker, e.WakerStack
	case left != nil && e.State == trace.BlockedNetwork && k.calls[left.stack] && !k.calls[e.Stack]: // a connection's reader
		return k.goBack(leg{state: trace.BlockedNetwork, stack: left.stack})
	case left != nil && e.Stopped < left.stopped && k.waitsForWork(e): // idle since before anyone waited for it
		return k.goBack(own)
	default:
		if e.State == trace.BlockedSleep || e.Waker == journal.None && (timed.Has(e.State) || e.State == trace.BlockedNetwork && k.timedOut(e.Stack, next)) {
			own.how = byTimer
		}
		if e.Kind == journal.Unfinished {
			own.how = 0
		}
		if own.how == byTimer && left != nil && e.Stopped < left.stopped {
			awaited := own
			if left.stopped-e.Stopped > lateJoin {
				awaited.how |= joinedLate
			}
			if k.isBackgroundLoop(e, left) {
				return k.goBack(awaited)
			}
			if awaited != own {
				k.book(awaited, left.stopped)
			}
		}
		k.book(own, e.Stopped)
	}
	return e.Previous, e.Stack
}

// isBackgroundLoop reports whether a timer wait is that of a loop which the waiter only joined
// at the end, as after telling it to stop. A consumer of the loop's results waits for it all along.
func (w *walker) isBackgroundLoop(e *journal.Entry, waiter *departure) bool {
	const periods = 3
	if !waiter.lookedUp {
		waiter.habitSince, waiter.lookedUp = w.earliestAt(waiter.stack, waiter.previous, waiter.stopped), true
	}
	timer := w.timers.at(e.Stack)
	return waiter.stopped-waiter.habitSince < periods*(e.Woken-e.Stopped) && timer != nil && timer.Repeats > 0 && timer.Span.From < e.Stopped
}

// earliestAt looks a little way back in one goroutine's history for the first wait at a stack.
func (w *walker) earliestAt(stack trace.StackID, at journal.Ref, otherwise trace.Time) trace.Time {
	const entries = 64
	var e journal.Entry
	for i := 0; i < entries && at != journal.None; i, at = i+1, e.Previous {
		w.journal.Read(at, &e)
		if e.Stack == stack && e.Kind == journal.Wait {
			otherwise = e.Stopped
		}
	}
	return otherwise
}

// timedOut reports whether a deadline ended a wait for the network. When data ends
// one, the system call is tried again, so the same function of the poller shows next.
func (w *walker) timedOut(wait, next trace.StackID) bool {
	polling := w.polling.of(wait, w.symbols)
	return polling != "" && next != trace.NoStack && w.polling.of(next, w.symbols) != polling
}

func pollingFunction(s stack.Stack) string {
	for _, name := range []string{"internal/poll.(*FD).Read", "internal/poll.(*FD).Write", "internal/poll.(*FD).Accept", "net.(*netFD).connect"} {
		if s.Calls(name) && !s.Calls("internal/poll.execIO", "internal/poll.(*FD).execIO") { // Windows does not try again
			return name
		}
	}
	return ""
}

func (k *walk) waitsForWork(e *journal.Entry) bool {
	return e.State == trace.BlockedNetwork && !k.calls[e.Stack] || !k.inModule.of(e.Stack, k.symbols) && e.State != trace.BlockedSleep
}

func (k *walk) leave(e *journal.Entry) {
	const kept = 16
	if len(k.left) == 2*kept {
		k.left = append(k.left[:0], k.left[kept:]...)
	}
	k.left = append(k.left, departure{stopped: e.Stopped, previous: e.Previous, stack: e.Stack, endedBy: e.WakerStack, state: e.State, owner: e.Owner})
	if k.isOwn.of(e.Stack, k.symbols) {
		k.waiter, k.waiterSince = e.Stack, e.Stopped
	}
	if e.State == trace.BlockedSync && k.locks.of(e.Stack, k.symbols) {
		k.lockSince = min(k.lockSince, e.Stopped)
	}
}

// goBack books the rest of the wait at which the path last left a goroutine, and returns to that one.
func (k *walk) goBack(rest leg) (journal.Ref, trace.StackID) {
	left := k.left[len(k.left)-1]
	k.left = k.left[:len(k.left)-1]
	k.owner, k.endedBy = left.owner, left.endedBy
	k.book(rest, left.stopped)
	k.endedBy = trace.NoStack
	return left.previous, left.stack
}

// book accounts for the time from a moment up to now, if there is any.
func (k *walk) book(l leg, from trace.Time) {
	from = max(from, k.window.From)
	if from < k.now {
		k.emit(l, Window{from, k.now})
		k.now = from
	}
}

// stop ends the walk, and leaves the rest of its window unaccounted for.
func (k *walk) stop() { k.window.From = math.MaxInt64 }

func (k *walk) sample(e *journal.Entry) {
	if k.window.From <= e.Resumed && e.Resumed <= k.now {
		k.emit(leg{state: trace.Running, stack: e.Stack, how: sampled}, Window{e.Resumed, e.Resumed})
	}
}

func (k *walk) emit(l leg, w Window) {
	if middle := w.From + w.Length()/2; middle > k.lockSince {
		l.how |= behindLock
	}
	if w.To > k.waiterSince && k.waiter != l.stack {
		l.waiter = k.waiter
	}
	if k.into.instead != nil {
		k.into.instead(k, l, w)
		return
	}
	k.into.add(l, w)
	if k.into.trail != nil {
		k.into.trail.add(k.owner, w)
	}
	if k.into.notice != nil && w.Length() > k.into.notable {
		k.into.notice(step{l, w})
	}
}

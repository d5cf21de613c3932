package analysis

import (
	"github.com/goscope/goscope/internal/journal"
	"github.com/goscope/goscope/internal/trace"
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
	unfinished
)

// step is a stretch of a critical path.
type step struct {
	leg
	Window
	waiterSince trace.Time
}

// walker follows critical paths through a journal.
type walker struct {
	journal *journal.Journal
	symbols *trace.Symbols
	// calls are the stacks that wait for an answer over the network.
	calls          map[trace.StackID]bool
	isUsers, locks stackFacts[bool]
	entries        int // read so far
}

func newWalker(j *journal.Journal, calls map[trace.StackID]bool, symbols *trace.Symbols) *walker {
	return &walker{
		journal: j, symbols: symbols, calls: calls,
		isUsers: stackFacts[bool]{find: Stack.IsUsers}, locks: stackFacts[bool]{find: Stack.WaitsForLock},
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
	visit  func(*step)
	now    trace.Time // all after this is accounted for

	// left is the wait at which the path last went over to a waker, if hasLeft.
	left    journal.Entry
	hasLeft bool
	// waiter is the last such wait in the user's code, and lockSince the earliest for a lock.
	waiter      trace.StackID
	waiterSince trace.Time
	lockSince   trace.Time
	step        step
}

// follow visits the steps of the path that leads to a moment, last first. Those
// in the window are cut to it, and leave no gap.
func (w *walker) follow(end moment, window Window, visit func(*step)) {
	k := &walk{walker: w, window: window, visit: visit, now: window.To, lockSince: window.To}
	at, endStack, preempted := end.head, end.stack, false
	var e journal.Entry
	if end.time < window.To {
		k.book(leg{state: trace.BlockedUnknown, stack: end.stack, how: unfinished}, end.time)
	}
	for k.now > window.From {
		if at == journal.None {
			k.book(leg{state: trace.NotExist, stack: endStack}, 0)
			return
		}
		w.journal.Read(at, &e)
		w.entries++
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
		if e.Paused > 0 {
			k.book(leg{state: trace.Runnable, stack: e.Stack, how: inPause}, e.Resumed-e.Paused)
		}
		k.book(leg{state: trace.Runnable, stack: e.Stack}, e.Woken)
		at, endStack = k.cross(&e)
		preempted = e.State == trace.Runnable && e.Kind == journal.Wait
	}
}

// cross accounts for the wait of an entry, and returns where the path goes on.
func (k *walk) cross(e *journal.Entry) (journal.Ref, trace.StackID) {
	switch {
	case e.Kind == journal.Birth && e.Waker == journal.None && k.hasLeft:
		return k.giveBack(k.left.State, byTimer) // time.AfterFunc, as under a context's deadline
	case e.Kind == journal.Birth:
		return e.Waker, e.WakerStack
	case e.Stopped >= k.now:
	case e.Waker != journal.None && wakerMatters.Has(e.State):
		k.leave(e)
		return e.Waker, e.WakerStack
	case e.State == trace.BlockedNetwork && k.hasLeft && k.calls[k.left.Stack] && !k.calls[e.Stack]:
		return k.giveBack(trace.BlockedNetwork, 0) // a connection's reader, which waits on the caller's behalf
	case k.hasLeft && e.Stopped < k.left.Stopped && k.waitsForWork(e):
		// It was idle before anyone waited for it, so that part delayed nobody.
		k.book(leg{state: e.State, stack: e.Stack}, k.left.Stopped)
		k.hasLeft = false
		return k.left.Previous, k.left.Stack
	case e.Kind == journal.Unfinished:
		k.book(leg{state: e.State, stack: e.Stack, how: unfinished}, e.Stopped)
	case e.State == trace.BlockedSelect || e.State == trace.BlockedChanReceive || e.State == trace.BlockedSleep:
		k.book(leg{state: e.State, stack: e.Stack, how: byTimer}, e.Stopped)
	default:
		k.book(leg{state: e.State, stack: e.Stack}, e.Stopped)
	}
	return e.Previous, e.Stack
}

func (k *walk) waitsForWork(e *journal.Entry) bool {
	return e.State == trace.BlockedNetwork && !k.calls[e.Stack] || !k.isUsers.of(e.Stack, k.symbols) && e.State != trace.BlockedSleep
}

func (k *walk) leave(e *journal.Entry) {
	k.left, k.hasLeft = *e, true
	if k.isUsers.of(e.Stack, k.symbols) {
		k.waiter, k.waiterSince = e.Stack, e.Stopped
	}
	if e.State == trace.BlockedSync && k.locks.of(e.Stack, k.symbols) {
		k.lockSince = min(k.lockSince, e.Stopped)
	}
}

// giveBack books the rest of the wait that the path left to the waiter itself, and returns to it.
func (k *walk) giveBack(state trace.State, how manner) (journal.Ref, trace.StackID) {
	k.book(leg{state: state, stack: k.left.Stack, how: how}, k.left.Stopped)
	k.hasLeft = false
	return k.left.Previous, k.left.Stack
}

// book accounts for the time from a moment up to now, if there is any.
func (k *walk) book(l leg, from trace.Time) {
	if from = max(from, k.window.From); from < k.now {
		k.emit(l, Window{from, k.now})
		k.now = from
	}
}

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
	k.step = step{l, w, k.waiterSince}
	k.visit(&k.step)
}

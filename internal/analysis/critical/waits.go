package critical

import (
	"time"

	"github.com/goscope/goscope/internal/analysis/history/journal"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// lateJoin is longer than goroutines that are started together take to reach their first waits.
const lateJoin = 5 * time.Millisecond

// cross accounts for the wait of an entry, after which its goroutine was next
// seen at a stack. It returns where the path goes on.
func (k *Walk) cross(e *journal.Entry, next trace.StackID) (journal.Ref, trace.StackID) {
	var left *departure
	if len(k.left) > 0 {
		left = &k.left[len(k.left)-1]
	}
	own := Cause{State: e.State, Stack: e.Stack}
	switch {
	case e.Kind == journal.Birth && e.Waker == journal.None && left != nil:
		// A goroutine of time.AfterFunc, as under a context's deadline.
		return k.goBack(Cause{State: left.state, Stack: left.stack, how: byTimer})
	case e.Kind == journal.Birth:
		return e.Waker, e.WakerStack
	case e.Stopped >= k.now:
	case k.followsWaker(e):
		k.leave(e)
		return e.Waker, e.WakerStack
	case left != nil && e.State == trace.BlockedNetwork && k.watched.IsCall(left.stack) && !k.watched.IsCall(e.Stack):
		// A connection's reader.
		return k.goBack(Cause{State: trace.BlockedNetwork, Stack: left.stack})
	case left != nil && !k.comesBack && e.Woken < k.left[0].stopped && k.awaitsClient(e):
		// A server that is only waited for as it shuts down held nobody up before that.
		k.left = k.left[:1]
		return k.goBack(own)
	case left != nil && e.Stopped < left.stopped && k.waitsForWork(e): // idle since before anyone waited for it
		return k.goBack(own)
	default:
		if k.endedByTimer(e, next) {
			own.how = byTimer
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

func (w *Walker) followsWaker(e *journal.Entry) bool {
	if e.Waker == journal.None || !wakerMatters.Has(e.State) {
		return false
	}
	return e.WakerStack == trace.NoStack || w.isPrograms.Of(e.WakerStack, w.symbols)
}

// endedByTimer takes the stack at which the goroutine was next seen.
func (w *Walker) endedByTimer(e *journal.Entry, next trace.StackID) bool {
	const timed trace.StateSet = 1<<trace.BlockedSelect | 1<<trace.BlockedChanReceive
	if e.Kind == journal.Unfinished {
		return false
	}
	mayBeTimed := timed.Has(e.State) || e.State == trace.BlockedNetwork && w.timedOut(e.Stack, next)
	return e.State == trace.BlockedSleep || e.Waker == journal.None && mayBeTimed
}

// isBackgroundLoop reports whether a timer wait is that of a loop which the waiter only joined
// at the end, as after telling it to stop. A consumer of the loop's results waits for it all along.
func (w *Walker) isBackgroundLoop(e *journal.Entry, waiter *departure) bool {
	const periods = 3
	if !waiter.lookedUp {
		waiter.habitSince, waiter.lookedUp = w.earliestAt(waiter.stack, waiter.previous, waiter.stopped), true
	}
	timer := w.watched.Timer(e.Stack)
	return waiter.stopped-waiter.habitSince < periods*(e.Woken-e.Stopped) && timer != nil && timer.Repeats > 0 &&
		timer.Span.From < e.Stopped && !w.wasArmedBy(waiter, e)
}

// wasArmedBy reports whether a timer's wait began at the word of the function that now waits, as that for a batch does.
func (w *Walker) wasArmedBy(waiter *departure, wait *journal.Entry) bool {
	if wait.Previous == journal.None {
		return false
	}
	var before journal.Entry
	w.history.Journal.Read(wait.Previous, &before)
	const told trace.StateSet = 1<<trace.BlockedSelect | 1<<trace.BlockedChanReceive
	return before.Kind == journal.Wait && told.Has(before.State) && before.Stack != wait.Stack &&
		w.symbols.Stack(before.WakerStack).Has(w.symbols.Stack(waiter.stack).Place().Func)
}

// earliestAt looks a little way back in one goroutine's history for the first wait at a stack.
func (w *Walker) earliestAt(stack trace.StackID, at journal.Ref, otherwise trace.Time) trace.Time {
	const entries = 64
	var e journal.Entry
	for i := 0; i < entries && at != journal.None; i, at = i+1, e.Previous {
		w.history.Journal.Read(at, &e)
		if e.Stack == stack && e.Kind == journal.Wait {
			otherwise = e.Stopped
		}
	}
	return otherwise
}

// timedOut reports whether a deadline ended a wait for the network. When data ends
// one, the system call is tried again, so the same function of the poller shows next.
func (w *Walker) timedOut(wait, next trace.StackID) bool {
	polling := w.polling.Of(wait, w.symbols)
	return polling != "" && next != trace.NoStack && w.polling.Of(next, w.symbols) != polling
}

func pollingFunction(s stack.Stack) string {
	for _, name := range []string{
		"internal/poll.(*FD).Read", "internal/poll.(*FD).Write", "internal/poll.(*FD).Accept",
		"net.(*netFD).connect",
	} {
		// Windows does not try again.
		if s.Calls(name) && !s.Calls("internal/poll.execIO", "internal/poll.(*FD).execIO") {
			return name
		}
	}
	return ""
}

func (k *Walk) awaitsClient(e *journal.Entry) bool {
	return e.State == trace.BlockedNetwork && !k.watched.IsCall(e.Stack)
}

func (k *Walk) waitsForWork(e *journal.Entry) bool {
	return k.awaitsClient(e) || !k.inModule.Of(e.Stack, k.symbols) && e.State != trace.BlockedSleep
}

func (k *Walk) leave(e *journal.Entry) {
	const kept = 16
	if len(k.left) == 2*kept {
		k.left = append(k.left[:0], k.left[kept:]...)
	}
	k.left = append(k.left, departure{})
	left := &k.left[len(k.left)-1] // filled in place, as the emitter's events are
	left.stopped, left.previous, left.stack = e.Stopped, e.Previous, e.Stack
	left.endedBy, left.state, left.owner = e.WakerStack, e.State, e.Owner
	if k.turn.sharing == notShared {
		k.noteTurn(e)
		if k.isOwn.Of(e.Stack, k.symbols) {
			k.waiter, k.waiterSince = e.Stack, e.Stopped
		}
	}
	if e.State == trace.BlockedSync && k.locks.Of(e.Stack, k.symbols) {
		k.lockSince = min(k.lockSince, e.Stopped)
	}
}

// goBack books the rest of the wait at which the path last left a goroutine, and returns to that one.
func (k *Walk) goBack(rest Cause) (journal.Ref, trace.StackID) {
	left := k.left[len(k.left)-1]
	k.left = k.left[:len(k.left)-1]
	k.Goroutine, k.EndedBy = left.owner, left.endedBy
	k.book(rest, left.stopped)
	k.EndedBy = trace.NoStack
	if k.turn.sharing != notShared && left.stopped == k.turn.stopped {
		k.endTurn()
	}
	return left.previous, left.stack
}

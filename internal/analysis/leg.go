package analysis

import "github.com/goscope/goscope/internal/format/trace"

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

// stateName returns the state as a path shows it.
func (l leg) stateName() string {
	switch {
	case l.how&idle != 0:
		return StateIdle
	case l.how&inPause != 0:
		return StatePause
	case l.how&byTimer != 0 && l.state != trace.BlockedSleep:
		return StateTimer
	case l.state == trace.NotExist: // before a timer's goroutine began, or while a C thread was outside Go
		return trace.BlockedUnknown.String()
	}
	return l.state.String()
}

// TimedOut reports whether a timer ended the wait.
func (l leg) TimedOut() bool { return l.how&byTimer != 0 }

// splitAt divides a leg where its goroutine was seen at a stack. Without that, all of
// a run through several spans would be charged to the function that calls them.
func (l leg) splitAt(seen trace.StackID) (before, after leg) {
	before, after = l, l
	if l.state != trace.Running || seen == trace.NoStack {
		return before, after
	}
	before.endStack = seen
	if l.endStack == trace.NoStack { // only its end was known
		before.stack = seen
	} else {
		after.stack = seen
	}
	return before, after
}

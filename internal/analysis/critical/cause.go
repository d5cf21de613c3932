package critical

import (
	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/format/trace"
)

// Cause says what a step of a critical path was spent on.
// With four fields at most the compiler keeps it in registers, which halves the time of a long path.
type Cause struct {
	Stack trace.StackID
	otherStacks
	State trace.State
	how   manner
}

type otherStacks struct {
	// A running goroutine went from Stack to endStack.
	endStack trace.StackID
	// waiter is the nearest code of the user's that was waiting for this.
	waiter trace.StackID
}

// manner qualifies a Cause's state.
type manner uint8

const (
	byTimer    manner = 1 << iota // a timer ended the wait
	inPause                       // runnable while the world was stopped
	behindLock                    // a goroutine further along was waiting for a lock
	behindPool                    // or for a place in a pool
	sampled                       // a CPU sample, which takes no time
	idle                          // after the last goroutine ended
	joinedLate                    // the rest of a timer's wait, from when another goroutine came to wait for it
)

// StateName returns the state as a path shows it.
func (c Cause) StateName() string {
	switch {
	case c.how&idle != 0:
		return StateIdle
	case c.how&inPause != 0:
		return StatePause
	case c.how&byTimer != 0 && c.State != trace.BlockedSleep:
		return StateTimer
	case c.State == trace.NotExist: // before a timer's goroutine began, or while a C thread was outside Go
		return trace.BlockedUnknown.String()
	}
	return c.State.String()
}

func (c Cause) charge() tally.Charge {
	return tally.Charge{Stack: c.Stack, EndStack: c.endStack, State: c.State, Sampled: c.how&sampled != 0}
}

// TimedOut reports whether a timer ended the wait.
func (c Cause) TimedOut() bool { return c.how&byTimer != 0 }

// SplitAt divides a Cause where its goroutine was seen at a stack. Without that, all of
// a run through several spans would be charged to the function that calls them.
func (c Cause) SplitAt(seen trace.StackID) (before, after Cause) {
	before, after = c, c
	if c.State != trace.Running || seen == trace.NoStack {
		return before, after
	}
	before.endStack = seen
	if c.endStack == trace.NoStack { // only its end was known
		before.Stack = seen
	} else {
		after.Stack = seen
	}
	return before, after
}

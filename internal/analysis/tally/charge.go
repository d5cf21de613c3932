package tally

import (
	"cmp"
	"time"

	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Charge says what some time is booked to.
type Charge struct {
	Stack trace.StackID
	// If endStack is set, a goroutine ran from stack to endStack, by an unknown way.
	EndStack trace.StackID
	State    trace.State
	Sampled  bool // a CPU sample, which has a count and no time
}

// Compare orders charges by their stacks and state.
func (c Charge) Compare(other Charge) int {
	return cmp.Or(cmp.Compare(c.Stack, other.Stack), cmp.Compare(c.EndStack, other.EndStack),
		cmp.Compare(c.State, other.State))
}

// Booked is a charge with what was booked to it.
type Booked struct {
	Charge
	Count int64
	Time  time.Duration
}

// SamplePeriod takes the rate of the CPU samples, or 0 for Go's default.
func SamplePeriod(hz int) time.Duration { return time.Second / time.Duration(cmp.Or(hz, 100)) }

// PlaceRunningTime moves one group's running time onto its CPU samples. The
// trace says exactly how long the group ran, and the samples say where, so the
// total stays as it is.
func PlaceRunningTime(charges []Booked, period time.Duration) {
	var running time.Duration
	var samples int64
	for _, c := range charges {
		switch {
		case c.State != trace.Running:
		case c.Sampled:
			samples += c.Count
		default:
			running += c.Time
		}
	}
	if samples == 0 || running == 0 {
		return
	}
	// Far too few samples mean that the profiler was on for only a part of the
	// time, and then they cannot speak for all of it.
	const mostPeriodsPerSample = 3
	moved := min(running, time.Duration(samples)*period*mostPeriodsPerSample)
	toSamples, toSpans := apportion{moved, samples}, apportion{running - moved, int64(running)}
	for i := range charges {
		switch c := &charges[i]; {
		case c.State != trace.Running:
		case c.Sampled:
			c.Time = toSamples.take(c.Count)
		default:
			c.Time = toSpans.take(int64(c.Time))
		}
	}
}

// apportion shares out a time by weight, losing nothing to rounding.
type apportion struct {
	time   time.Duration
	weight int64
}

func (a *apportion) take(weight int64) time.Duration {
	share := a.time
	if weight < a.weight {
		share = time.Duration(float64(a.time) * float64(weight) / float64(a.weight))
	}
	a.time -= share
	a.weight -= weight
	return share
}

// Frames returns the stack that a charge stands for.
func (c Charge) Frames(symbols trace.Symbols) stack.Stack {
	frames := symbols.Stack(c.Stack).WithoutRuntimeRoot()
	if c.EndStack != trace.NoStack {
		frames = sharedCalls(frames, symbols.Stack(c.EndStack).WithoutRuntimeRoot())
	}
	if c.State == trace.Running && !c.Sampled && frames.InExitHooks() {
		return nil // that is where main was next seen, which says nothing of where it ran
	}
	return frames
}

// sharedCalls returns all that is sure of a run between two stacks: the calls that it stayed under.
func sharedCalls(start, end stack.Stack) stack.Stack {
	shared := 0
	for shared < min(len(start), len(end)) {
		from, to := start[len(start)-1-shared], end[len(end)-1-shared]
		if from.Func != to.Func {
			break
		}
		shared++
		if from.Line != to.Line {
			break
		}
	}
	// In a loop it comes back to the same call, and the time did not go into parking.
	shared = min(shared, len(end)-max(0, end.Responsible()))
	return end[len(end)-min(len(end), max(shared, 1)):]
}

package analysis

import (
	"cmp"
	"time"

	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// charge says what some time is booked to.
type charge struct {
	stack trace.StackID
	// If endStack is set, a goroutine ran from stack to endStack, by an unknown way.
	endStack trace.StackID
	state    trace.State
	sampled  bool // a CPU sample, which has a count and no time
}

// Compare orders charges by their stacks and state.
func (c charge) Compare(other charge) int {
	return cmp.Or(cmp.Compare(c.stack, other.stack), cmp.Compare(c.endStack, other.endStack), cmp.Compare(c.state, other.state))
}

// heldCharge is a charge with what was booked to it.
type heldCharge struct {
	charge
	count int64
	time  time.Duration
}

// samplePeriod takes the rate of the CPU samples, or 0 for Go's default.
func samplePeriod(hz int) time.Duration { return time.Second / time.Duration(cmp.Or(hz, 100)) }

// placeRunningTime moves one group's running time onto its CPU samples. The
// trace says exactly how long the group ran, and the samples say where, so the
// total stays as it is.
func placeRunningTime(charges []heldCharge, period time.Duration) {
	var running time.Duration
	var samples int64
	for _, c := range charges {
		switch {
		case c.state != trace.Running:
		case c.sampled:
			samples += c.count
		default:
			running += c.time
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
		case c.state != trace.Running:
		case c.sampled:
			c.time = toSamples.take(c.count)
		default:
			c.time = toSpans.take(int64(c.time))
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

// framesOf returns the stack that a charge stands for.
func (c charge) framesOf(symbols trace.Symbols) stack.Stack {
	frames := symbols.Stack(c.stack).WithoutRuntimeRoot()
	if c.endStack == trace.NoStack {
		return frames
	}
	// All that is sure is that the goroutine stayed under the calls that both stacks share.
	end := symbols.Stack(c.endStack).WithoutRuntimeRoot()
	shared := 0
	for shared < min(len(frames), len(end)) {
		from, to := frames[len(frames)-1-shared], end[len(end)-1-shared]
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

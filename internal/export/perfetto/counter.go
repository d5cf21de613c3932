package perfetto

import "github.com/goscope/goscope/internal/format/trace"

// class is a set of states that has a counter of goroutines.
type class uint8

const (
	absent class = iota
	running
	runnable
	inSyscall
	blocked
	numClasses
)

var classNames = [numClasses]string{
	running: "Running", runnable: "Runnable", inSyscall: "In a syscall", blocked: "Blocked",
}

var classOf = func() (classes [trace.NumStates]class) {
	for state := range trace.State(trace.NumStates) {
		switch {
		case state.Executing():
			classes[state] = running
		case state == trace.Runnable:
			classes[state] = runnable
		case state.InSyscall():
			classes[state] = inSyscall
		case state.Blocked():
			classes[state] = blocked
		}
	}
	return classes
}()

// counterSteps is the number of steps in the window. Two readings for every
// change of state would be a third of the file, and finer than any screen.
const counterSteps = 50_000

// counter writes, of each step, the lowest reading, the highest and the last, each at its own time.
type counter struct {
	seq             *sequence
	track           trackID
	step, stepEnd   trace.Time
	pending         bool
	low, high, last reading
}

type reading struct {
	time  trace.Time
	value int64
}

func (s *sequence) newCounter(track trackID) counter {
	return counter{seq: s, track: track, step: (s.to-s.from)/counterSteps + 1}
}

func (c *counter) add(now trace.Time, delta int64) { c.set(now, c.last.value+delta) }

func (c *counter) set(now trace.Time, value int64) {
	r := reading{now, value}
	switch {
	case now > c.seq.to:
		return
	case now <= c.seq.from: // the window opens with the last of these
		r.time = c.seq.from
		c.low, c.high = r, r
	case now >= c.stepEnd:
		c.flush()
		c.low, c.high, c.stepEnd = r, r, now+c.step
	case value < c.low.value:
		c.low = r
	case value > c.high.value:
		c.high = r
	}
	c.last, c.pending = r, true
}

func (c *counter) flush() {
	if !c.pending {
		return
	}
	c.pending = false
	first, second := c.low, c.high
	if second.time < first.time {
		first, second = second, first
	}
	c.seq.count(c.track, first.time, first.value)
	if second.value != first.value {
		c.seq.count(c.track, second.time, second.value)
	}
	if c.last.value != second.value {
		c.seq.count(c.track, c.last.time, c.last.value)
	}
}

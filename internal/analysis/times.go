package analysis

import (
	"cmp"
	"iter"
	"maps"
	"math/bits"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/trace"
)

// Breakdown divides time by state. Exec, SchedWait, Syscall and the values of
// Block add up to Total.
type Breakdown struct {
	Total     time.Duration            `json:"total_ns"`
	Exec      time.Duration            `json:"exec_ns"`
	SchedWait time.Duration            `json:"sched_wait_ns"`
	Syscall   time.Duration            `json:"syscall_ns"`
	Block     map[string]time.Duration `json:"block_ns"`

	Assist         time.Duration `json:"gc_assist_ns"`       // part of Exec
	Sweep          time.Duration `json:"gc_sweep_ns"`        // part of Exec
	SyscallBlocked time.Duration `json:"syscall_blocked_ns"` // part of Syscall
}

// Blocked returns the time blocked for any reason.
func (b *Breakdown) Blocked() time.Duration { return b.Total - b.Exec - b.SchedWait - b.Syscall }

// Reasons returns the keys of Block, longest first.
func (b *Breakdown) Reasons() []string {
	return slices.SortedFunc(maps.Keys(b.Block), func(x, y string) int {
		return cmp.Or(cmp.Compare(b.Block[y], b.Block[x]), cmp.Compare(x, y))
	})
}

// times holds a duration for every state.
type times [trace.NumStates]time.Duration

func (t *times) merge(other *times) {
	for s, d := range other {
		t[s] += d
	}
}

func (t *times) breakdown() Breakdown {
	b := Breakdown{
		Block:  map[string]time.Duration{},
		Assist: t[trace.Assisting], Sweep: t[trace.Sweeping], SyscallBlocked: t[trace.SyscallBlocked],
	}
	for s := trace.Running; s < trace.NumStates; s++ {
		b.Total += t[s]
		switch {
		case s.Executing():
			b.Exec += t[s]
		case s.InSyscall():
			b.Syscall += t[s]
		case s == trace.Runnable:
			b.SchedWait += t[s]
		case t[s] > 0:
			b.Block[s.String()] = t[s]
		}
	}
	return b
}

// ledger is times in a third of the space, for the things of which there are
// millions: a goroutine meets few of the states, so each that it meets is given
// a column. Its zero value is empty.
type ledger struct {
	states  uint64 // byte i is the state of column i; NotExist marks a free one
	columns [7]time.Duration
	spill   *times // for the states that came when no column was free
}

// column finds a state by comparing all bytes at once: a loop would end at an
// unpredictable place. It returns 7 or more if the state has no column.
func (l *ledger) column(s trace.State) uint {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	diff := l.states ^ ones*uint64(s)
	return uint(bits.TrailingZeros64((diff-ones)&^diff&highs)) / 8
}

// add books time to a state other than NotExist.
func (l *ledger) add(s trace.State, d time.Duration) {
	if i := l.column(s); i < uint(len(l.columns)) {
		l.columns[i] += d
		return
	}
	l.addNew(s, d)
}

func (l *ledger) addNew(s trace.State, d time.Duration) {
	if i := l.column(trace.NotExist); i < uint(len(l.columns)) {
		l.states |= uint64(s) << (8 * i)
		l.columns[i] = d
		return
	}
	if l.spill == nil {
		l.spill = new(times)
	}
	l.spill[s] += d
}

func (l *ledger) all() iter.Seq2[trace.State, time.Duration] {
	return func(yield func(trace.State, time.Duration) bool) {
		for i, states := 0, l.states; states != 0; i, states = i+1, states>>8 {
			if !yield(trace.State(states), l.columns[i]) {
				return
			}
		}
		for s := trace.Running; l.spill != nil && s < trace.NumStates; s++ {
			if l.spill[s] != 0 && !yield(s, l.spill[s]) {
				return
			}
		}
	}
}

func (l *ledger) addTo(t *times) {
	for s, d := range l.all() {
		t[s] += d
	}
}

func (l *ledger) merge(other *ledger) {
	for s, d := range other.all() {
		l.add(s, d)
	}
}

func (l *ledger) clone() ledger {
	c := *l
	if l.spill != nil {
		c.spill = new(*l.spill)
	}
	return c
}

// since returns what was booked after earlier, a clone of l, was made.
func (l *ledger) since(earlier *ledger) ledger {
	c := l.clone()
	for i := range c.columns {
		c.columns[i] -= earlier.columns[i]
	}
	if earlier.spill != nil {
		for s, d := range earlier.spill {
			c.spill[s] -= d
		}
	}
	return c
}

func (l *ledger) breakdown() Breakdown {
	var t times
	l.addTo(&t)
	return t.breakdown()
}

package analysis

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/format/trace"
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

// ledger is times in half the space, and quicker to copy and add up, for the
// things of which there are millions: a goroutine meets few of the states, so
// each that it meets is given a column. Its zero value is empty.
type ledger struct {
	layout
	columns [ledgerColumns]time.Duration // only those in use hold a value
	spill   *times                       // for the states that came when no column was free
}

const ledgerColumns = 8

type layout struct {
	states   [ledgerColumns]trace.State
	columnOf [trace.NumStates]uint8 // by state: its column plus one, or 0
	used     uint8
}

// add books time to a state other than NotExist.
func (l *ledger) add(s trace.State, d time.Duration) {
	if !l.addToColumn(s, d) {
		l.addNew(s, d)
	}
}

// addToColumn is the part of add that is small enough to be inlined.
func (l *ledger) addToColumn(s trace.State, d time.Duration) bool {
	i := l.columnOf[s] - 1
	if i >= ledgerColumns {
		return false
	}
	l.columns[i] += d
	return true
}

func (l *ledger) addNew(s trace.State, d time.Duration) {
	if i := l.used; i < ledgerColumns {
		l.states[i], l.columns[i], l.columnOf[s], l.used = s, d, i+1, i+1
		return
	}
	if l.spill == nil {
		l.spill = new(times)
	}
	l.spill[s] += d
}

func (l *ledger) all() iter.Seq2[trace.State, time.Duration] {
	return func(yield func(trace.State, time.Duration) bool) {
		for i, d := range l.columns[:l.used] {
			if !yield(l.states[i], d) {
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

func (l *ledger) reset() { l.layout, l.spill = layout{}, nil }

// set makes l a copy of other.
func (l *ledger) set(other *ledger) {
	l.layout = other.layout
	l.spill = nil
	l.columns = other.columns
	if other.spill != nil {
		l.spill = new(*other.spill)
	}
}

// setToGrowth turns l, an earlier copy of now, into what was booked since.
func (l *ledger) setToGrowth(now *ledger) {
	for i, d := range now.columns[:now.used] {
		if i < int(l.used) {
			d -= l.columns[i]
		}
		l.columns[i] = d
	}
	l.layout = now.layout
	if now.spill == nil {
		return
	}
	if l.spill == nil {
		l.spill = new(times)
	}
	for s, d := range now.spill {
		l.spill[s] = d - l.spill[s]
	}
}

func (l *ledger) breakdown() Breakdown {
	var t times
	l.addTo(&t)
	return t.breakdown()
}

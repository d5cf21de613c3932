package tally

import (
	"cmp"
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

// States holds a duration for every state.
type States [trace.NumStates]time.Duration

// Merge adds the times of another.
func (t *States) Merge(other *States) {
	for s, d := range other {
		t[s] += d
	}
}

// Breakdown returns the times as a report shows them.
func (t *States) Breakdown() Breakdown {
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

// Measured returns the breakdown, or nil if no time was booked, as for a task for which no goroutine is known to work.
func (b Breakdown) Measured() *Breakdown {
	if b.Total == 0 {
		return nil
	}
	return &b
}

package analysis

import (
	"time"

	"github.com/goscope/goscope/internal/slab"
	"github.com/goscope/goscope/internal/trace"
)

// Syscalls are the system calls, or calls into C, at one stack.
type Syscalls struct {
	Stack Stack
	Tally
}

type syscalls struct {
	window  Window
	live    []openCall // by slot
	byStack []Tally
}

type openCall struct {
	start trace.Time
	stack trace.StackID
}

func (a *syscalls) Consume(c *trace.Chunk) {
	for _, e := range c.Of(trace.Kinds(trace.SyscallBegin, trace.SyscallEnd)) {
		call := slab.Grow(&a.live, e.G)
		if e.Kind == trace.SyscallBegin {
			*call = openCall{e.Time, e.Stack}
		} else if a.window.holds(call.start, e.Time) {
			slab.Grow(&a.byStack, slab.Slot(call.stack)).add(call.start, e.Time)
			call.stack = trace.NoStack
		}
	}
}

func (a *syscalls) result(symbols trace.Symbols) (list []Syscalls) {
	const negligible = 100 * time.Microsecond
	for id, tally := range a.byStack {
		if tally.Total < negligible {
			continue
		}
		if s := Stack(symbols.Stack(trace.StackID(id))); s.IsPrograms() {
			list = append(list, Syscalls{s, tally})
		}
	}
	return list
}

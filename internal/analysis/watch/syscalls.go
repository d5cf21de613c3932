package watch

import (
	"time"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Syscalls are the system calls, or calls into C, at one stack.
type Syscalls struct {
	Stack stack.Stack
	tally.Tally
}

type syscalls struct {
	window  trace.Window
	byStack []tally.Tally
}

type openCall struct {
	entered   trace.Time
	callStack trace.StackID
}

func (a *syscalls) end(call *openCall, now trace.Time) {
	if a.window.Holds(call.entered, now) {
		slab.Grow(&a.byStack, slab.Slot(call.callStack)).Add(call.entered, now)
	}
	call.callStack = trace.NoStack
}

func (a *syscalls) result(symbols trace.Symbols) (list []Syscalls) {
	const negligible = 100 * time.Microsecond
	for id, tally := range a.byStack {
		if tally.Total < negligible {
			continue
		}
		if s := symbols.Stack(trace.StackID(id)); s.IsPrograms() {
			list = append(list, Syscalls{s, tally})
		}
	}
	return list
}

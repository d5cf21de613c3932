package verdict

import (
	"cmp"
	"time"

	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// elapsedAccount starts from the critical path. Where that only waits while other
// goroutines of the process work, as for a processor, their work stands in for the wait.
func (f *facts) elapsedAccount() *account {
	if f.Program == nil {
		return f.accountWithoutPath()
	}
	a := &account{parts: f.partsOf(f.Program.ByStack), time: f.Program.Duration, whole: f.Program.Duration}
	idle, calls := a.parts.where(f.onlyWaits), a.parts.where(func(p *part) bool { return p.Call })
	queued := a.parts.where(func(p *part) bool {
		// With every core taken timers fire late, and nothing would end sooner without them.
		return (p.State == trace.Runnable.String() || p.waitsForTimer() && !f.onlyWaits(p)) && !p.BehindLock &&
			f.coresAreFull(p.Span)
	})
	waited := idle.tally()
	busyBeside := f.busyTime(waited.Span) - (waited.Span.Length() - waited.Total)
	if f.subject != OfTests { // a test that waits sets the length, whatever runs beside it
		a.standIn(idle, f.work, ratio(busyBeside, waited.Total))
	}
	a.standIn(queued, f.work, 1)
	served, callTime := f.serving()
	f.servedShare = min(1, ratio(served.total(), callTime))
	a.standIn(calls, served, f.servedShare)
	for _, p := range idle {
		// Which of a server's goroutines happened to run last says nothing of a time in which none did.
		if f.Program.Of != critical.OfMain && (!p.Stack.InModule() || p.meaning.Has(stack.AwaitsRequest)) {
			p.State, p.Stack, p.Waiter = critical.StateIdle, nil, nil
		}
	}
	a.parts = a.parts.where(func(p *part) bool { return p.Total > 0 })
	return a
}

// onlyWaits reports whether a part of the path is no wait for any one piece
// of work: for a signal, a client, a line of input or the time to end.
func (f *facts) onlyWaits(p *part) bool {
	if p.Reason.InSyscall() {
		readsLine := p.Stack.Calls("os.(*File).Read") && p.Stack.Library().Calls("fmt.", "bufio.")
		return readsLine && p.Count <= 2 && f.waitsInFewSyscalls()
	}
	if !p.Reason.Blocked() && p.State != critical.StateIdle || p.Call || p.BehindLock || isCollecting(p) {
		return false
	}
	return f.Program.Of != critical.OfMain || p.Count <= 2 || p.meaning.Has(stack.AwaitsRequest)
}

// waitsInFewSyscalls reports whether main does little but wait, as for its input to close or a child to end.
func (f *facts) waitsInFewSyscalls() bool {
	var waited time.Duration
	for _, t := range f.Program.ByStack {
		if t.Reason.InSyscall() && t.Count <= 2 {
			waited += t.Total
		}
	}
	return ratio(waited, f.Program.Duration) > most
}

// standIn replaces a share of some waits by work, in its proportions.
func (a *account) standIn(waits, work parts, share float64) {
	if len(work) == 0 || share*ratio(waits.total(), a.time) < negligible {
		return
	}
	before := waits.tally()
	var client stack.Stack
	if top := waits.heaviest(); top.Call {
		client = top.Stack
	}
	for _, p := range waits {
		p.Total = scaled(p.Total, 1-min(1, share))
	}
	for _, p := range work.scaledTo(before.Total - waits.total()) {
		p.standsIn, p.Span, p.Waiter = true, before.Span, client
		a.parts = append(a.parts, p)
	}
}

// stateOffCPU is the time that the CPU's work cannot fill. It is longer by as much as cores worked side by side.
const stateOffCPU = "off CPU"

// accountWithoutPath divides the time into the CPU's work and the rest.
func (f *facts) accountWithoutPath() *account {
	cpu, m := f.Digest.Whole.CPU, f.Digest.Metrics
	var work parts
	var length, busy time.Duration
	switch {
	case f.Trace != nil:
		work, length, busy = f.work, f.window.Length(), f.busyTime(f.window)
	case cpu != nil && !cpu.IsDifference():
		work = f.partsOf(f.sampledTimes(cpu))
		length = cmp.Or(cpu.Duration, work.total())
		busy = min(length, work.total())
	case m != nil && m.CPUTime != nil:
		work = parts{{StackTime: timeAt(nil, trace.Running, *m.CPUTime)}}
		length, busy = m.Duration, min(m.Duration, *m.CPUTime)
	case m != nil:
		length = m.Duration
	}
	a := &account{parts: work.scaledTo(busy), time: length}
	a.whole = a.parts.total()
	if a.whole < length {
		rest := &part{StackTime: timeAt(nil, trace.BlockedUnknown, length-a.whole)}
		rest.State = stateOffCPU
		a.parts = append(a.parts, rest)
	}
	return a
}

func timeAt(s stack.Stack, state trace.State, total time.Duration) critical.StackTime {
	return critical.StackTime{
		Stack: s, State: state.String(), Reason: state, Tally: tally.Tally{Count: 1, Total: total},
	}
}

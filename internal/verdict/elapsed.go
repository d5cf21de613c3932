package verdict

import (
	"cmp"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/profile"
	"github.com/goscope/goscope/internal/stack"
	"github.com/goscope/goscope/internal/trace"
)

// elapsedAccount starts from the critical path. Where that only waits while other
// goroutines of the process work, as for a processor, their work stands in for the wait.
func (f *facts) elapsedAccount() *account {
	if f.Program == nil {
		return f.accountWithoutPath()
	}
	a := &account{parts: f.partsOf(f.Program.Legs), time: f.Program.Duration, whole: f.Program.Duration}
	work := f.work(func(stack.Stack) bool { return true })
	idle, calls := a.parts.where(f.onlyWaits), a.parts.where(func(p *part) bool { return p.Call })
	queued := a.parts.where(func(p *part) bool {
		// With every core taken timers fire late, and nothing would end sooner without them.
		return (p.State == trace.Runnable.String() || p.waitsForTimer() && !f.onlyWaits(p)) && !p.BehindLock && f.coresAreFull(p.Span)
	})
	busyBeside := f.busyTime(idle.tally().Span) - (idle.tally().Span.Length() - idle.total())
	a.standIn(idle, work, ratio(busyBeside, idle.total()))
	a.standIn(queued, work, 1)
	served, callTime := f.serving()
	f.servedShare = min(1, ratio(served.total(), callTime))
	a.standIn(calls, served, f.servedShare)
	a.parts = a.parts.where(func(p *part) bool { return p.Total > 0 })
	return a
}

// onlyWaits reports whether a part of the path is no wait for any one piece of work: for a signal, a client or the time to end.
func (f *facts) onlyWaits(p *part) bool {
	if !p.Reason.Blocked() && p.State != analysis.StateIdle || p.Call || p.BehindLock || isCollecting(p) {
		return false
	}
	return f.Program.Of != analysis.OfMain || p.Count <= 2 || p.meaning.Has(stack.AwaitsRequest)
}

// standIn replaces a share of some waits by work, in its proportions.
func (a *account) standIn(waits, work parts, share float64) {
	if len(waits) == 0 || len(work) == 0 || share <= 0 {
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
		work, length, busy = f.work(func(stack.Stack) bool { return true }), f.window.Length(), f.busyTime(f.window)
	case cpu != nil && !cpu.IsDifference():
		work = f.partsOf(f.sampledLegs(cpu))
		length = cmp.Or(cpu.Duration, work.total())
		busy = min(length, work.total())
	case m != nil && m.CPUTime != nil:
		work = parts{{Leg: legAt(nil, trace.Running, *m.CPUTime)}}
		length, busy = m.Duration, min(m.Duration, *m.CPUTime)
	case m != nil:
		length = m.Duration
	}
	a := &account{parts: work.scaledTo(busy), time: length}
	a.whole = a.parts.total()
	if a.whole < length {
		rest := &part{Leg: legAt(nil, trace.BlockedUnknown, length-a.whole)}
		rest.State = stateOffCPU
		a.parts = append(a.parts, rest)
	}
	return a
}

func legAt(s stack.Stack, state trace.State, total time.Duration) analysis.Leg {
	return analysis.Leg{Stack: s, State: state.String(), Reason: state, Tally: analysis.Tally{Count: 1, Total: total}}
}

// sampledLegs returns a CPU profile, less the recorder's own work.
func (f *facts) sampledLegs(cpu *profile.Profile) (legs []analysis.Leg) {
	for _, s := range cpu.Samples {
		state := trace.Running
		switch {
		case s.Stack.IsRecorders():
			continue
		case s.Stack.Calls("runtime.gcBgMarkWorker", "runtime.bgsweep"):
			state = trace.Marking
		case inKernel(s.Stack):
			state = trace.Syscall
		}
		legs = append(legs, legAt(s.Stack.WithoutRuntimeRoot(), state, time.Duration(s.Value)))
	}
	return legs
}

func inKernel(s stack.Stack) bool {
	return s.Calls("syscall.Syscall", "syscall.RawSyscall", "syscall.syscall", "internal/runtime/syscall", "runtime/internal/syscall")
}

// running returns where goroutines computed, by the trace's samples or failing those by the CPU profile's.
func (f *facts) running() (legs []analysis.Leg) {
	if cpu := f.Digest.Whole.CPU; f.Trace.CPU == nil && cpu != nil && !cpu.IsDifference() {
		return slices.DeleteFunc(f.sampledLegs(cpu), func(l analysis.Leg) bool {
			return l.Reason != trace.Running || !l.Stack.IsPrograms()
		})
	}
	for _, s := range f.Sampled {
		if !inKernel(s.Stack) {
			legs = append(legs, legAt(s.Stack.WithoutRuntimeRoot(), trace.Running, time.Duration(s.Weight)))
		}
	}
	if f.Trace.CPU == nil {
		legs = append(legs, f.runningUnseen(legs)...)
	}
	return legs
}

// runningUnseen returns the running time that no preemption showed, in the function that its goroutines run.
func (f *facts) runningUnseen(seen []analysis.Leg) (legs []analysis.Leg) {
	unseen := map[string]time.Duration{}
	for _, g := range f.Groups {
		unseen[g.Name] = g.Exec
	}
	for _, l := range seen {
		unseen[l.Stack.Group()] -= l.Total
	}
	for _, h := range f.Handoffs {
		for _, s := range []stack.Stack{h.Waiter, h.Waker} {
			if group := s.Group(); unseen[group] > 0 && s.IsPrograms() {
				legs = append(legs, legAt(s[s.Entry():], trace.Running, unseen[group]))
				delete(unseen, group)
			}
		}
	}
	return legs
}

// work returns the time that goroutines spent computing and in system calls, summed
// over them, for the stacks that pass a test. The GC's work goes to those who allocate.
func (f *facts) work(wanted func(stack.Stack) bool) parts {
	var executing time.Duration
	for _, g := range f.Groups {
		if !g.Runtime {
			executing += g.Exec
		}
	}
	var calls, marking []analysis.Leg
	for _, s := range f.Syscalls {
		// A longer one, such as a read of a terminal, may be no work at all.
		if s.Mean() <= quickSyscall || s.Stack.Meaning().Has(stack.SyncsDisk|stack.UsesFile) {
			calls = append(calls, analysis.Leg{Stack: s.Stack, State: trace.Syscall.String(), Reason: trace.Syscall, Tally: s.Tally})
		}
	}
	for _, s := range f.AllocatedIn {
		marking = append(marking, legAt(s.Stack, trace.Marking, time.Duration(s.Weight)))
	}
	all := slices.Concat(
		f.partsOf(f.running()).scaledTo(executing), f.partsOf(calls), f.partsOf(marking).scaledTo(f.Trace.GC.Background))
	return all.where(func(p *part) bool { return wanted(p.Stack) })
}

// serving returns what servers in this process spent their time on, and the time that their clients in it waited.
// A handler's plain sleep stays the network's time: it is how a program plays a distant peer.
func (f *facts) serving() (served parts, callTime time.Duration) {
	servers := f.servers()
	clients := map[string]bool{}
	var waits []analysis.Leg
	for _, call := range f.Calls {
		if servers[call.Stack.Group()] {
			state := trace.BlockedNetwork
			waits = append(waits, analysis.Leg{Stack: call.Stack, State: state.String(), Reason: state, Tally: call.Tally, Call: true})
		} else {
			clients[call.Stack.Group()] = true
			callTime += call.Total
		}
	}
	if callTime == 0 || len(servers) == 0 && !f.accepts() {
		return nil, 0
	}
	for _, h := range f.Handoffs {
		plainSleep := h.State == trace.BlockedSleep && !f.inLibraryCall(h.Waiter)
		if !servers[h.Waiter.Group()] || !f.hasOwn(h.Waiter) || h.State == trace.BlockedNetwork || plainSleep || f.callAt(h.Waiter) != nil {
			continue
		}
		leg := analysis.Leg{Stack: h.Waiter, State: h.State.String(), Reason: h.State, Tally: h.Tally, Timer: h.Timer}
		if h.Timer != nil {
			leg.State = analysis.StateTimer
		}
		waits = append(waits, leg)
	}
	work := f.work(func(s stack.Stack) bool { return !clients[s.Group()] })
	var queued time.Duration
	for _, g := range f.Groups {
		if !g.Runtime && !clients[g.Name] && f.coresAreFull(f.window) {
			queued += g.SchedWait
		}
	}
	return slices.Concat(f.partsOf(waits), work.scaledTo(work.total()+queued)), callTime
}

// servers returns the groups that wait for requests and write answers.
func (f *facts) servers() map[string]bool {
	writers, servers := map[string]bool{}, map[string]bool{}
	for _, s := range f.Syscalls {
		if usesSocket(s.Stack) && s.Stack.Calls("internal/poll.(*FD).Write") {
			writers[s.Stack.Group()] = true
		}
	}
	for _, h := range f.Handoffs {
		if h.State == trace.BlockedNetwork && writers[h.Waiter.Group()] && f.callAt(h.Waiter) == nil {
			servers[h.Waiter.Group()] = true
		}
	}
	// A connection that is used once may never have to wait for its request.
	const http = "net/http.(*conn).serve"
	if f.groups[http] != nil {
		servers[http] = true
	}
	return servers
}

// accepts reports whether the process listens for connections.
func (f *facts) accepts() bool {
	return slices.ContainsFunc(f.Survivors, func(s *analysis.Survivors) bool { return s.Stack.Meaning().Has(stack.AwaitsRequest) }) ||
		slices.ContainsFunc(f.Handoffs, func(h analysis.Handoff) bool { return h.Waiter.Meaning().Has(stack.AwaitsRequest) })
}

func usesSocket(s stack.Stack) bool { return s.Library().Calls("net.") }

// callAt returns the waits for an answer at a stack's place, or nil if it waits for none.
func (f *facts) callAt(s stack.Stack) *analysis.NetworkCall {
	place := s.Place()
	i := slices.IndexFunc(f.Calls, func(c *analysis.NetworkCall) bool { return c.Stack.Place() == place })
	if i < 0 {
		return nil
	}
	return f.Calls[i]
}

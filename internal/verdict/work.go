package verdict

import (
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// stateRuntime is a CPU profile's time in the scheduler, and in the runtime's goroutines apart from the GC.
const stateRuntime = "runtime"

// sampledTimes returns a CPU profile, less the recorder's own work.
func (f *facts) sampledTimes(cpu *profile.Profile) (byStack []critical.StackTime) {
	for _, s := range cpu.Samples {
		state := trace.Running
		switch {
		case s.Stack.IsRecorders():
			continue
		case s.Stack.Calls("runtime.gcBgMarkWorker", "runtime.bgsweep"):
			state = trace.Marking
		case !s.Stack.IsPrograms() && !hasCaller(s.Stack):
			spent := timeAt(nil, trace.NotExist, time.Duration(s.Value))
			spent.State = stateRuntime
			byStack = append(byStack, spent)
			continue
		case s.Stack.InKernel():
			state = trace.Syscall
		}
		byStack = append(byStack, timeAt(s.Stack.WithoutRuntimeRoot(), state, time.Duration(s.Value)))
	}
	return byStack
}

// running returns where goroutines computed, by the trace's samples or failing those by the CPU profile's.
func (f *facts) running() (byStack []critical.StackTime) {
	if cpu := f.Digest.Whole.CPU; f.Trace.CPU == nil && cpu != nil && !cpu.IsDifference() {
		return slices.DeleteFunc(f.sampledTimes(cpu), func(t critical.StackTime) bool {
			return t.Reason != trace.Running || !t.Stack.IsPrograms()
		})
	}
	for _, s := range f.Sampled {
		if !s.Stack.InKernel() {
			byStack = append(byStack, timeAt(s.Stack.WithoutRuntimeRoot(), trace.Running, time.Duration(s.Weight)))
		}
	}
	if f.Trace.CPU == nil {
		byStack = append(byStack, f.runningUnseen(byStack)...)
	}
	return byStack
}

// runningUnseen returns the running time that no preemption showed, in the function that its goroutines run.
func (f *facts) runningUnseen(seen []critical.StackTime) (byStack []critical.StackTime) {
	unseen := map[string]time.Duration{}
	for _, g := range f.Groups {
		unseen[g.Name] = g.Exec
	}
	for _, t := range seen {
		unseen[t.Stack.Group()] -= t.Total
	}
	for _, h := range f.Handoffs {
		for _, s := range []stack.Stack{h.Waiter, h.Waker} {
			if group := s.Group(); unseen[group] > 0 && s.IsPrograms() {
				byStack = append(byStack, timeAt(s[s.Entry():], trace.Running, unseen[group]))
				delete(unseen, group)
			}
		}
	}
	return byStack
}

// allWork returns the time that goroutines spent computing and in system calls, summed
// over them. The GC's work goes to those who allocate.
func (f *facts) allWork() parts {
	var executing time.Duration
	for _, g := range f.Groups {
		if !g.Runtime {
			executing += g.Exec
		}
	}
	var calls, marking []critical.StackTime
	for _, s := range f.Syscalls {
		// A longer one, such as a read of a terminal, may be no work at all.
		if s.Mean() <= quickSyscall || s.Stack.Meaning().Has(stack.SyncsDisk|stack.UsesFile) {
			calls = append(calls, critical.StackTime{
				Stack: s.Stack, State: trace.Syscall.String(), Reason: trace.Syscall, Tally: s.Tally,
			})
		}
	}
	for _, s := range f.AllocatedIn {
		marking = append(marking, timeAt(s.Stack, trace.Marking, time.Duration(s.Weight)))
	}
	return slices.Concat(
		f.partsOf(f.running()).scaledTo(executing), f.partsOf(calls),
		f.partsOf(marking).scaledTo(f.Trace.GC.Background))
}

package verdict

import (
	"fmt"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// SyscallHeavy is many small system calls.
const SyscallHeavy ID = "syscall-heavy"

// syscallHeavy proposes the time around quick system calls that could be fewer and larger.
func syscallHeavy(f *facts, a *account) (found []candidate) {
	quick := a.parts.where(func(p *part) bool {
		if f.Trace == nil || !p.Reason.InSyscall() || p.meaning.Has(stack.SyncsDisk) {
			return false
		}
		return p.Stack.InModule() && f.syscallsAt(p).Mean() <= smallSyscall && !fillsBuffer(p.Stack) && !f.converses(p)
	})
	for _, s := range f.byPlace(quick) {
		top := s.parts.heaviest()
		calls := f.syscallsAt(top)
		all, cost := a.withOverhead(f, s.parts, s.parts.total(), stack.Own, stack.Dependency)
		c := a.propose(f, all, s.Places)
		c.Cost = cost
		what := "system calls"
		c.Advice = "Do more with each call: put a bufio.Reader or bufio.Writer in between, " +
			"or keep an answer that seldom changes instead of asking again."
		switch _, known := remedy(s.parts); {
		case known != "":
			c.Advice = known
		case top.Stack.Calls("bufio.(*Writer).Flush"):
			c.Advice = "Flush less often: let the buffer fill, and flush at the end or on a timer."
		case top.Stack.Calls("runtime.cgocall"):
			what = "calls into C"
			c.Advice = "Cross into C less often: pass it a batch, or write the small function in Go."
		}
		rate := float64(calls.Count) / max(calls.Span.Length(), time.Millisecond).Seconds()
		c.Summary = fmt.Sprintf("%s on small %s in %s: %s of %s each, %s a second.",
			a.spends(c.Cost), what, where(s.Places), units.Count(calls.Count), units.Duration(calls.Mean()),
			units.Count(int64(rate)))
		c.Advice = adviceAt(s.Places, c.Advice)
		c.Evidence["calls"], c.Evidence["per_second"] = float64(calls.Count), rate
		c.Evidence["mean_ns"] = float64(calls.Mean())
		c.Evidence["syscall_share"] = ratio(s.parts.total(), a.whole)
		c.Command = f.command("profile", "-type", "syscall")
		found = append(found, *c)
	}
	return found
}

// fillsBuffer reports whether a system call is made for a whole buffer, as opposed to a Flush that is asked for.
func fillsBuffer(s stack.Stack) bool {
	library := s.Library()
	return library.Calls("bufio.(*Writer).Write", "bufio.(*Reader).", "bufio.(*Scanner).", "io.copyBuffer") &&
		!usesSocket(s)
}

// syscallsAt returns all goroutines' system calls at a part's stack. A path has only some, and splits the long ones.
func (f *facts) syscallsAt(p *part) tally.Tally {
	for _, s := range f.Syscalls {
		// A part's stack may go on with its waiter's. Addresses tell most stacks apart sooner than names do.
		if n := len(s.Stack); n <= len(p.Stack) && s.Stack[n/2].PC == p.Stack[n/2].PC &&
			slices.Equal(s.Stack, p.Stack[:n]) {
			return s.Tally
		}
	}
	return p.Tally
}

// converses reports whether a system call is one of a request and its reply, which no buffer would save.
func (f *facts) converses(p *part) bool {
	if !usesSocket(p.Stack) {
		return false
	}
	var waits int64
	for _, h := range f.Handoffs {
		if h.State == trace.BlockedNetwork && h.Waiter.Group() == p.Stack.Group() {
			waits += h.Count
		}
	}
	return p.standsIn && len(p.Waiter) > 0 || waits*often > f.syscallsAt(p).Count ||
		p.meaning.Has(stack.Connects|stack.RoundTrip)
}

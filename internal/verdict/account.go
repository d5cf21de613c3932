package verdict

import (
	"fmt"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/annotation"
	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/stack"
)

// account gives each nanosecond of something that a person waits for a state and a stack.
type account struct {
	// parts and queued add up to time. A saving's share is of whole.
	parts       parts
	time, whole time.Duration
	// queued is the rest of it: what others did for themselves while it waited for a pool, or a request for a lock.
	queued parts
	// of is nil for the elapsed time. Otherwise the account is of a mean instance,
	// or if isTail of what the slow ones take more than the typical.
	of     *annotation.Annotation
	isTail bool
}

// keepAccounts draws up the accounts, and chooses the subject.
func (f *facts) keepAccounts() {
	f.subject = f.testSubject()
	f.elapsed = f.elapsedAccount()
	f.accounts = []*account{f.elapsed}
	servesOthers := f.subject == OfElapsed && f.servesOthers()
	for i := range f.Annotations {
		// The requests that a job makes to itself are a part of its elapsed time.
		if of := &f.Annotations[i]; !of.Streams && (of.Kind == "" || servesOthers || f.isTimedLoop(of)) {
			f.accounts = append(f.accounts, f.instanceAccounts(of)...)
		}
	}
	for _, a := range f.accounts {
		f.locateParts(a, servesOthers)
	}
	switch {
	case servesOthers:
		f.subject = OfRequests
	case f.subject == OfElapsed && len(f.taskAccounts()) > 0 && f.waitsForWork():
		f.subject = OfTasks
	}
}

// locateParts continues their stacks, and sets apart those in a queue.
func (f *facts) locateParts(a *account, servesOthers bool) {
	for _, p := range a.parts {
		switch {
		case p.Stack.InExitHooks(): // where main was next seen, which says nothing of where it ran or waited
			p.located = stack.Stack{}
		case p.standsIn && !hasCaller(p.Stack):
			p.located = p.Stack
		case a.isOfRequest() && slices.ContainsFunc(p.Stack, stack.Frame.IsServers):
			// The server's own work is not that of whoever started it, or waits for it.
			p.located = p.Stack
			if p.OnBehalf && slices.ContainsFunc(p.Stack[:len(p.Stack)-len(p.Waiter)], stack.Frame.IsServers) {
				p.located = p.Stack[:len(p.Stack)-len(p.Waiter)]
			}
		case p.standsIn: // the library with which a client waits has no part in the server's work
			p.located = f.continued(p.Stack, p.Waiter[f.innermost(p.Waiter, stack.Own):])
		default:
			p.located = f.continued(p.Stack, p.Waiter)
			if a.isOfRequest() && f.Manifest.Modules.Place(p.located).Func == "main.main" {
				p.located = p.Stack // a main that only starts a library's server has no part in its requests
			}
		}
	}
	isQueued := func(p *part) bool { return p.BehindPool || p.BehindLock && servesOthers && a.isOfRequest() }
	a.queued = a.parts.where(isQueued)
	a.parts = slices.DeleteFunc(a.parts, isQueued)
}

func (a *account) isOfRequest() bool { return a != nil && a.of != nil && a.of.IsRequest }

func (a *account) count() int64 { return a.of.Count - a.of.Incomplete }

// withQueues returns all of the time, with that in a queue as a state of its own.
func (a *account) withQueues() parts {
	queued := a.queued.scaledTo(a.queued.total())
	for _, p := range queued {
		p.State = p.Activity()
	}
	return slices.Concat(a.parts, queued)
}

// subjectAccounts returns those of the mean instances that make up a subject other than the elapsed time.
func (f *facts) subjectAccounts() []*account {
	return slices.DeleteFunc(f.taskAccounts(), func(a *account) bool {
		return f.subject == OfRequests && !a.isOfRequest() || f.subject == OfBenchmark && !a.of.IsBenchmark
	})
}

func (f *facts) taskAccounts() []*account {
	return slices.DeleteFunc(slices.Clone(f.accounts), func(a *account) bool { return a.of == nil || a.isTail })
}

// waitsForWork reports whether the elapsed time is set by when the work arrives, and not by how long it takes.
func (f *facts) waitsForWork() bool {
	if f.Program.Of != critical.OfMain {
		return true
	}
	idle := f.partsOf(f.Program.ByStack).where(func(p *part) bool {
		return f.onlyWaits(p) || p.waitsForTimer() && !p.BehindLock && !f.inTask(p.Stack)
	})
	return f.share(idle.total()) > most
}

func (f *facts) inTask(s stack.Stack) bool {
	return slices.ContainsFunc(f.taskAccounts(), func(a *account) bool {
		return slices.ContainsFunc(a.parts, func(p *part) bool { return slices.Equal(p.Stack, s) })
	})
}

func (f *facts) instanceAccounts(of *annotation.Annotation) (accounts []*account) {
	complete := of.Count - of.Incomplete
	if len(of.ByStack) > 0 && complete > 0 {
		mean := of.Mean()
		accounts = append(accounts, &account{
			parts: f.partsOf(of.ByStack).scaledTo(mean), time: mean, whole: mean, of: of,
		})
	}
	// Instances always differ somewhat. A tail is several times as long as the rest.
	const times = 3
	if t := of.Tail; t != nil && complete >= often && t.Slow >= times*t.Typical {
		accounts = append(accounts, f.tailAccount(of))
	}
	return accounts
}

func (f *facts) tailAccount(of *annotation.Annotation) *account {
	excess := f.excess(of.Tail)
	return &account{parts: excess, time: excess.total(), whole: of.Tail.Slow, of: of, isTail: true}
}

// excess returns what a slow instance takes more than a typical one, in each function and state.
func (f *facts) excess(t *critical.Tail) parts {
	key := func(p *part) [2]string { return [2]string{p.Stack.Place().Func, p.Activity()} }
	sums := func(ps parts) map[[2]string]time.Duration {
		byKey := map[[2]string]time.Duration{}
		for _, p := range ps {
			byKey[key(p)] += p.Total
		}
		return byKey
	}
	slow := f.partsOf(t.SlowByStack).scaledTo(t.Slow)
	inSlow, inTypical := sums(slow), sums(f.partsOf(t.TypicalByStack).scaledTo(t.Typical))
	for _, p := range slow {
		p.scale(1 - ratio(inTypical[key(p)], inSlow[key(p)]))
	}
	return slow.where(func(p *part) bool { return p.Total > 0 })
}

// propose returns a candidate that accounts for some parts. The detector gives its summary and advice.
func (a *account) propose(f *facts, ps parts, at Places) *candidate {
	sum := ps.tally()
	c := &candidate{account: a, parts: ps}
	c.Places, c.CostKind, c.Cost = at, Wall, sum.Total
	c.Evidence = evidence{"share": ratio(sum.Total, a.whole)}
	c.Command = f.peek("wall", at)
	if a.of == nil {
		c.during(sum.Span)
		return c
	}
	flag := "-region"
	if a.of.IsTask {
		flag, c.Task = "-task", a.of.Name
	}
	c.CostKind, c.Command = Latency, f.command("report", flag, a.of.Name)
	c.Evidence["p50_ns"], c.Evidence["p99_ns"] = float64(a.of.P50), float64(a.of.P99)
	c.Evidence["count"] = float64(a.of.Count)
	if a.of.Tail != nil {
		c.during(a.of.Tail.Slowest)
	}
	return c
}

// withOverhead adds to some parts the computing around them, under the same line of the owners'
// code, since fewer calls would save that too. It returns their time, in which that counts for no
// more than a limit: beyond it, it is work that the calls only go with.
func (a *account) withOverhead(f *facts, ps parts, limit time.Duration, owners ...stack.Owner) (parts, time.Duration) {
	line := func(p *part) stack.Place {
		if i := f.innermost(p.Stack, owners...); i < len(p.Stack) {
			return p.Stack[i].Place()
		}
		return stack.Place{}
	}
	lines, counted := map[stack.Place]bool{}, map[*part]bool{}
	for _, p := range ps {
		lines[line(p)], counted[p] = true, true
	}
	around := a.parts.where(func(p *part) bool { return !counted[p] && !p.Reason.Blocked() && lines[line(p)] })
	if around.total() > 2*limit {
		return ps, ps.total() + limit
	}
	return slices.Concat(ps, around), ps.total() + min(limit, around.total())
}

// spends begins a sentence on some of the account's time, which goes on with how it is spent.
func (a *account) spends(d time.Duration) string {
	switch {
	case a.of != nil && a.of.IsBenchmark:
		return fmt.Sprintf("The timed loop of %s spends %s of its time", a.of.Name, units.Share(d, a.time))
	case a.of == nil:
		return fmt.Sprintf("The program spends %s (%s of the time)", units.Duration(d), units.Share(d, a.time))
	case a.isTail:
		var mean string
		if d > a.of.P99-a.of.P50 && ratio(a.whole, a.of.P99) > 1+minorShare { // or the figures would not add up
			mean = fmt.Sprintf(" take %s on average, and", units.Duration(a.whole))
		}
		return fmt.Sprintf("The %s %q takes %s at p99 and %s at p50. Those from p99 up%s spend %s longer",
			a.of.Noun(), a.of.Name, units.Duration(a.of.P99), units.Duration(a.of.P50), mean, units.Duration(d))
	}
	return fmt.Sprintf("The %s %q takes %s on average, and spends %s of that",
		a.of.Noun(), a.of.Name, units.Duration(a.time), units.Duration(d))
}

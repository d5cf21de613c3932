package diagnose

import (
	"fmt"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/gofunc"
	"github.com/goscope/goscope/internal/trace"
	"github.com/goscope/goscope/internal/units"
)

// syscallsOfGroup are the short calls that one group of goroutines makes from the user's code.
type syscallsOfGroup struct {
	analysis.Tally
	group  string
	stacks []analysis.Weighted
	top    analysis.Syscalls
}

func syscallHeavy(f *facts) *Finding {
	const (
		short     = 200 * time.Microsecond
		leastRate = 15_000 // a second
	)
	byGroup := map[string]*syscallsOfGroup{}
	calls := new(syscallsOfGroup)
	for _, s := range f.Syscalls {
		if !s.Stack.IsUsers() || s.Mean() > short {
			continue
		}
		group := s.Stack.Group()
		if byGroup[group] == nil {
			byGroup[group] = &syscallsOfGroup{group: group}
		}
		g := byGroup[group]
		g.Merge(s.Tally)
		if g.stacks = append(g.stacks, analysis.Weighted{Stack: s.Stack, Weight: int64(s.Total)}); s.Total > g.top.Total {
			g.top = s
		}
		if g.Total > calls.Total {
			calls = g
		}
	}
	group := f.groups[calls.group]
	if group == nil {
		return nil
	}
	rate, share := float64(calls.Count)/calls.Span.Length().Seconds(), ratio(calls.Total, group.Exec+group.Syscall)
	cost := scaled(calls.Total, 1/max(1, ratio(group.Exec+group.Syscall, calls.Span.Length())))
	if rate < leastRate || share < 0.3 || f.share(cost) < 0.15 || cost < noticeable || f.converses(calls) {
		return nil
	}
	culprit, _ := culpritOf(calls.stacks)
	what, advice := "system calls", "Do more with each call: put a bufio.Reader or bufio.Writer in between, or keep an answer that seldom changes instead of asking again."
	if calls.top.Stack.Calls("runtime.cgocall") {
		what, advice = "calls into C", "Cross into C less often: pass it a batch, or write the small function in Go."
	}
	found := &Finding{
		Summary: fmt.Sprintf("%s %s of %s each, %s a second, take %s of their goroutines' working time. Most of it is %s, from %s.",
			units.Count(calls.Count), what, units.Duration(calls.Mean()), units.Count(int64(rate)), units.Percent(share), calledBy(calls.top.Stack), name(calls.top.Stack.Place())),
		Advice: advice, Culprit: culprit, CostKind: Wall, Cost: cost,
		Evidence: evidence{"calls": float64(calls.Count), "per_second": rate, "mean_ns": float64(calls.Mean()), "syscall_share": share},
		Command:  f.command("profile", "-type", "syscall"),
	}
	return found.during(calls.Span)
}

// converses reports whether the calls are those of requests and replies, which no buffer would save.
func (f *facts) converses(calls *syscallsOfGroup) bool {
	var waits int64
	for _, h := range f.Handoffs {
		if h.State == trace.BlockedNetwork && h.Waiter.Group() == calls.group {
			waits += h.Count
		}
	}
	return waits > calls.Count/10 && calls.top.Stack.Library().Calls("net.")
}

// calledBy names the library function that the user's code calls.
func calledBy(s analysis.Stack) string {
	return gofunc.Short(s[max(0, len(s.Library())-1)].Func)
}

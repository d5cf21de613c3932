package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/analysis/hang"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/dump"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Deadlock is goroutines that wait for each other for good.
const Deadlock ID = "deadlock"

const (
	noneCanGoOn    = "Every goroutine is waiting for another, so none can go on"
	deadlockAdvice = "Take locks in one order everywhere, and none while waiting for a channel or another goroutine. " +
		"For a channel, check who is meant to receive, send or close, and whether it gets that far."
)

// deadlock looks in the trace and in the dump. All the waiting that is stuck is its symptom.
func deadlock(f *facts) []candidate {
	traced, dumped := f.deadlockInTrace(), f.deadlockInDump()
	found := cmp.Or(traced, dumped)
	if found == nil {
		return nil
	}
	// A dump has the addresses, and a trace the times.
	if traced != nil && dumped != nil && dumped.Waits != nil {
		dumped.Cost, dumped.From, dumped.To, found = traced.Cost, traced.From, traced.To, dumped
	}
	found.CostKind, found.Severity = Wall, cmp.Or(found.Severity, High)
	found.account, found.parts = f.elapsed, f.elapsed.parts.where(func(p *part) bool { return p.Reason.Blocked() })
	return []candidate{*found}
}

func (f *facts) deadlockInTrace() (found *candidate) {
	certain, chain := f.hasDeadlocked(), hang.FindChain(f.traced, &f.Source)
	span := f.window
	switch {
	case f.Trace == nil:
		return nil
	case certain:
		found = f.allAsleep(noneCanGoOn, f.traced.Groups, chain)
		for _, g := range f.traced.Groups {
			for _, one := range g.Each {
				if suspicion(g.State) >= 0 {
					span.From = max(span.From, span.To-one.Wait)
				}
			}
		}
	case chain == nil:
		return nil
	default:
		found = f.explain(chain)
		span.From = span.To - longestOf(chain)
		// With waiters at one place only, whoever is running may be the holder.
		if chain.MayMove && len(chain.Waits) <= chain.Causes+1 &&
			(f.Manifest.Exit.Reason == recording.ExitNormal || f.Busy.Mean(span) > most) {
			return nil
		}
	}
	found.Cost, found.Command = span.Length(), f.command("report", "-show", "goroutines,stacks")
	found.From, found.To = &span.From, &span.To
	return found
}

func longestOf(chain *hang.Chain) (longest trace.Time) {
	for _, w := range chain.Waits {
		if w.For != "" {
			longest = max(longest, w.LongestWait)
		}
	}
	return longest
}

func (f *facts) deadlockInDump() (found *candidate) {
	if !f.dumpAddsToTrace() {
		return nil
	}
	chain := hang.FindChain(f.dumped, &f.Source)
	switch {
	case f.dumped.Deadlocked() || f.Manifest.Exit.Reason == recording.ExitDeadlock:
		found = f.allAsleep(noneCanGoOn, f.dumped.Groups, chain)
	case chain != nil:
		chain.Stuck = chain.Stuck || f.wasInFirstDump(chain)
		found = f.explain(chain)
	case !f.dumped.Cut && seemsAsleep(f.dumped.Groups):
		found = f.allAsleep("Every goroutine of the program is waiting for another, probably in a deadlock",
			f.dumped.Groups, nil)
	default:
		return nil
	}
	found.Command = f.command("report", "-show", "stacks")
	return found
}

// wasInFirstDump reports whether the same goroutines already held the others up in the first of several dumps.
func (f *facts) wasInFirstDump(chain *hang.Chain) bool {
	if f.dumped.Earlier == nil {
		return false
	}
	first := f.dumped
	first.Dump = f.dumped.Series()[0]
	before, cause := hang.FindChain(first, &f.Source), chain.Waits[0]
	return before != nil && slices.ContainsFunc(before.Waits[:before.Causes], func(w hang.Wait) bool {
		return w.HeldIn == cause.HeldIn && slices.Equal(w.IDs, cause.IDs)
	})
}

// suspicion ranks the waits for another goroutine, and is -1 for any other state.
// Whoever waits for a group is nearly always a bystander.
func suspicion(state string) int {
	return slices.IndexFunc([]string{"Mutex", "chan send", "Cond", "chan receive", "select", "WaitGroup", "semacquire"},
		func(word string) bool { return strings.Contains(state, word) })
}

// isTestRunners marks the goroutines of package testing itself, such as the one that ends a test which has timed out.
func isTestRunners(g *dump.Group) bool {
	place := g.Stack.Place()
	return g.Stack.Calls("testing.(*M).") && (!stack.InModule(place.Func, place.File) || place.Func == "main.main")
}

// seemsAsleep reports whether no goroutine can go on. Any wait but for a lock or to send may be for a timer.
func seemsAsleep(groups []*dump.Group) bool {
	hasMain, isUntimed := false, false
	for _, g := range groups {
		hasMain = hasMain || g.Stack.Has("main.main")
		switch {
		case g.IsRuntimes() || isTestRunners(g):
		case suspicion(g.State) < 0 || g.State == "chan receive" || g.State == "select":
			return false
		case suspicion(g.State) <= suspicion("chan send"):
			// A profile does not tell those that have just been woken.
			isUntimed = isUntimed || g.Each != nil
		}
	}
	return hasMain && isUntimed
}

// allAsleep lists where the goroutines wait, unless a chain shows why.
func (f *facts) allAsleep(what string, groups []*dump.Group, chain *hang.Chain) *candidate {
	const named = 4
	if chain != nil && chain.Causes > 0 {
		c := f.explain(chain)
		c.Summary = what + ". " + c.Summary
		return c
	}
	c, at := new(candidate), map[stack.Place]Places{}
	var count int64
	for _, g := range groups {
		if suspicion(g.State) < 0 || g.IsRuntimes() || isTestRunners(g) {
			continue
		}
		places := f.locateOne(g.Stack)
		i := slices.IndexFunc(c.Waits, func(w hang.Wait) bool {
			return w.Place == places.Culprit && w.State == g.State
		})
		if i < 0 {
			i, c.Waits = len(c.Waits), append(c.Waits, hang.Wait{Place: places.Culprit, State: g.State})
		}
		w := &c.Waits[i]
		w.Count, w.LongestWait = w.Count+g.Count, max(w.LongestWait, g.LongestWait())
		at[places.Culprit], count = places, count+g.Count
	}
	rank := func(w hang.Wait) uint {
		if !stack.InModule(w.Func, w.File) {
			return ^uint(0)
		}
		return uint(suspicion(w.State))
	}
	slices.SortStableFunc(c.Waits, func(a, b hang.Wait) int { return cmp.Compare(rank(a), rank(b)) })
	var list []string
	for _, w := range c.Waits {
		list, c.queue = append(list, fmt.Sprintf("%s in %v on %s", units.Count(w.Count), w.Place, w.State)),
			append(c.queue, w.Place)
	}
	if len(list) > named {
		list = append(list[:named], "more in "+units.Plural(len(list)-named, "other place"))
	}
	c.Summary, c.Advice, c.Evidence = what+".", deadlockAdvice, evidence{"goroutines": float64(count)}
	if len(list) > 0 {
		c.Places, c.Summary = at[c.Waits[0].Place], what+": "+strings.Join(list, "; ")+"."
	}
	return c
}

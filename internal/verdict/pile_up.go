package verdict

import (
	"fmt"

	"github.com/goscope/goscope/internal/analysis/hang"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/stack"
)

// PileUp is very many goroutines at one place, with nobody to release them.
const PileUp ID = "pile-up"

func pileUp(f *facts) (found []candidate) {
	m := f.dumped
	if !f.dumpAddsToTrace() {
		m = f.traced
	}
	piles := hang.FindPiles(m)
	for _, p := range piles[:min(mostPlaces, len(piles))] {
		var c candidate
		c.Places, c.CostKind, c.Severity = f.locateOne(f.continued(p.Stack, stack.Stack{p.CreatedBy})), NoCost, High
		c.Summary = fmt.Sprintf("%s of %s pile up in %v, where each %s%s, and nobody is in sight to release them.",
			units.Count(p.Count), units.Plural(m.Goroutines, "goroutine"), c.Culprit, doing(p.State),
			forLong(p.LongestWait))
		if p.Before < p.Count {
			c.Summary += fmt.Sprintf(" The first dump had %s.", units.Count(p.Before))
		}
		if p.CreatedBy.Func != "" {
			c.Summary += fmt.Sprintf(" They are started by %v.", p.CreatedBy.Place())
		}
		c.Advice, c.Command = leakAdviceAt(p.Stack, c.Places), f.command("report", "-show", "stacks")
		c.Evidence = evidence{"goroutines": float64(p.Count), "goroutines_share": ratio(p.Count, m.Goroutines)}
		c.queue = []stack.Place{f.locateOne(p.Stack).Culprit}
		found = append(found, c)
	}
	return found
}

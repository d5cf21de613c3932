package render

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/goscope/goscope/internal/analysis/groups"
	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/stack"
)

var stateColumns = []string{"running", "sched wait", "syscall", "blocked", "mostly on "}

func stateCells(b *tally.Breakdown) []string {
	mostly := ""
	if reasons := b.Reasons(); len(reasons) > 0 {
		mostly = reasonName(reasons[0])
	}
	return []string{units.Duration(b.Exec), units.Duration(b.SchedWait), units.Duration(b.Syscall), units.Duration(b.Blocked()), mostly}
}

// groupTable returns the groups that it showed.
func (t *text) groupTable(most int) []groups.Group {
	t.heading("Goroutines", "time summed over the goroutines of each group")
	table := newTable(append([]string{"group ", "count"}, stateColumns...)...)
	table.lastIsExtra = true
	var shown []groups.Group
	var moreGroups, runtimes int64
	for _, g := range t.Groups {
		switch {
		case g.Runtime && !t.opts.Runtime:
			runtimes += g.Count
		case len(shown) == most:
			moreGroups++
		default:
			shown = append(shown, g)
			table.add(append([]string{stack.Tidy(g.Name), units.Count(g.Count)}, stateCells(&g.Breakdown)...)...)
		}
	}
	t.table(table)
	var hidden []string
	if moreGroups > 0 {
		hidden = append(hidden, units.Plural(moreGroups, "more group")+" (-show goroutines)")
	}
	if runtimes > 0 {
		hidden = append(hidden, units.Count(runtimes)+" of the runtime's (-runtime)")
	}
	if len(hidden) > 0 {
		t.hanging("  ", "and "+strings.Join(hidden, ", "))
	}
	return shown
}

func (t *text) goroutines() {
	for _, g := range t.groupTable(math.MaxInt) {
		t.heading(stack.Tidy(g.Name), units.Plural(g.Count, "goroutine")+", "+units.Count(g.Alive)+" alive at the end")
		if g.CreatedAt != (stack.Place{}) {
			t.item("  Started", "by "+g.CreatedAt.String())
		}
		t.item("  Summed", states(&g.Breakdown))
		table := newTable(append([]string{"goroutine", "start", "lifetime"}, stateColumns...)...)
		table.lastIsExtra = true
		for _, one := range g.Goroutines {
			table.add(slices.Concat(
				[]string{strconv.FormatUint(one.ID, 10), units.Duration(one.Start), units.Duration(one.Total)}, stateCells(&one.Breakdown))...)
		}
		t.table(table)
		if rest := g.Count - int64(len(g.Goroutines)); len(g.Goroutines) == 1 && rest > 0 {
			t.item("  This one", states(&g.Goroutines[0].Breakdown))
		} else if rest > 0 {
			t.linef("  and %s more (-top)", units.Count(rest))
		}
	}
}

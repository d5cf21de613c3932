package render

import (
	"math"
	"strconv"
	"strings"

	"github.com/goscope/goscope/internal/analysis/groups"
	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/stack"
)

// stateTable has the columns of stateCells after the first ones.
func stateTable(first ...string) *table {
	return newTable(append(first, "running", "sched wait", "syscall", "blocked")...).withExtra("mostly on ")
}

func stateCells(b *tally.Breakdown) []string {
	mostly := ""
	if reasons := b.Reasons(); len(reasons) > 0 {
		mostly = reasonName(reasons[0])
	}
	return append(durations(b.Exec, b.SchedWait, b.Syscall, b.Blocked()), mostly)
}

// groupTable returns the groups that it showed.
func (t *text) groupTable(most int) []groups.Group {
	t.heading("Goroutines", "time summed over the goroutines of each group")
	table := stateTable("group ", "count")
	if t.isServer() {
		table = stateTable("group ", "in all", "alive")
	}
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
			first := []string{t.name(g.Name), units.Count(g.Count)}
			if t.isServer() {
				first = append(first, units.Count(g.Alive))
			}
			table.add(append(first, stateCells(&g.Breakdown)...)...)
		}
	}
	t.table(table)
	var hidden []string
	if moreGroups > 0 {
		hidden = append(hidden, units.Plural(moreGroups, "more group")+" (-show goroutines)")
	}
	if runtimes > 0 {
		hidden = append(hidden, units.Count(runtimes)+" of the runtime's goroutines (-runtime)")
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
		table := stateTable("goroutine", "start", "lifetime")
		for _, one := range g.Goroutines {
			first := []string{strconv.FormatUint(one.ID, 10), units.Duration(one.Start), units.Duration(one.Total)}
			table.add(append(first, stateCells(&one.Breakdown)...)...)
		}
		t.table(table)
		if rest := g.Count - int64(len(g.Goroutines)); len(g.Goroutines) == 1 && rest > 0 {
			t.item("  This one", states(&g.Goroutines[0].Breakdown))
		} else {
			t.more(rest, "-top")
		}
	}
}

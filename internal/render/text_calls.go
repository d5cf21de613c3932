package render

import (
	"fmt"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/calls"
	"github.com/goscope/goscope/internal/stack"
)

func (t *text) calls() {
	most := calls.PerTop * t.opts.Top
	t.callTable(most)
	if len(t.Calls) == 0 {
		return
	}
	t.callSpread(t.Calls[:min(most, len(t.Calls))])
	t.heading("Call tree", "its largest branches, with recursion folded")
	table := newTable("total", "self", "calls", "function ")
	tooSmall := map[string]bool{}
	for _, f := range t.Calls {
		tooSmall[f.Func] = f.TooSmall
	}
	addBranches(table, t.Tree, tooSmall, 0)
	t.table(table)
}

// rough marks a time that is smaller than what was taken out of it.
func rough(tooSmall bool, d time.Duration) string { return onlyIf(tooSmall, "~") + units.Duration(d) }

func (t *text) callTable(most int) {
	all := t.Calls
	t.heading("Calls", fmt.Sprintf("%s of %s; time summed over goroutines, less %s a call for the probes",
		units.Count(t.Count()), units.Plural(len(all), "function"), units.Duration(t.Probe)))
	if len(all) == 0 {
		return
	}
	table, anyRough := newTable("self", "total", "calls", "function ").withExtra("of the total "), false
	for _, f := range all[:min(most, len(all))] {
		var states string
		if f.States != nil && !f.TooSmall {
			states = shares([]part{{"running", f.Exec}, {"sched wait", f.SchedWait}, {"syscall", f.Syscall},
				{"blocked", f.Blocked}}, f.Total, 2)
		}
		table.add(rough(f.TooSmall, f.Self), rough(f.TooSmall, f.Total), units.Count(f.Count), stack.Tidy(f.Func),
			states)
		anyRough = anyRough || f.TooSmall
	}
	t.table(table)
	if anyRough {
		t.hanging("  ~ ", "too small to time: it, or what it calls, takes less than the probes. The count is exact; "+
			"for times, leave the small functions out with -calls-func")
	}
}

func (t *text) callSpread(functions []calls.Timed) {
	t.heading("Single calls", "wall time of those that returned; ~ is less than its probes took")
	table := newTable("p50", "p99", "slowest", "function ").withExtra("the slowest ")
	for _, f := range functions {
		if f.Spread == nil {
			continue
		}
		var where string
		if len(f.Slowest) > 0 {
			where = fmt.Sprintf("goroutine %d at %s", f.Slowest[0].Goroutine, units.Duration(f.Slowest[0].Start))
		}
		single := func(d time.Duration) string { return rough(d < f.Probes/time.Duration(max(f.Count, 1)), d) }
		table.add(single(f.P50), single(f.P99), single(f.Max), stack.Tidy(f.Func), where)
	}
	t.table(table)
}

func addBranches(table *table, branches []*calls.Branch, tooSmall map[string]bool, depth int) {
	for _, b := range branches {
		table.add(rough(tooSmall[b.Func], b.Total), rough(tooSmall[b.Func], b.Self), units.Count(b.Count),
			strings.Repeat(" ", depth)+b.Func)
		addBranches(table, b.Callees, tooSmall, depth+1)
	}
}

package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/analysis/gc"
	"github.com/goscope/goscope/internal/base/histogram"
	"github.com/goscope/goscope/internal/base/units"
)

func (t *text) gcItems() {
	gc := &t.GC
	cycles := "no cycles"
	if gc.Cycles > 0 {
		cycles = fmt.Sprintf("%s, under way for %s of wall time", units.Plural(gc.Cycles, "cycle"),
			units.Share(gc.Active, t.Trace.Duration))
	}
	if gc.Heap != nil {
		cycles += "; heap up to " + units.Bytes(gc.Heap.Peak)
	}
	t.item("GC", cycles)
	// Every trace begins with a pause, which is not worth a line of the overview.
	if len(gc.Pauses) > 0 && (len(t.opts.Show) > 0 || gc.Cycles > 0 || gc.STW >= time.Millisecond) {
		t.item("Pauses", fmt.Sprintf("%s of wall time (%s), most for %s",
			units.Duration(gc.STW), units.Share(gc.STW, t.Trace.Duration), gc.Pauses[0].Reason))
	}
}

func distributionCells(d *histogram.Distribution) []string {
	return durations(d.P50, d.P90, d.P99, d.Max, d.Total)
}

func (t *text) gc() {
	gc := &t.GC
	t.linef("")
	t.gcItems()
	t.item("GC work", fmt.Sprintf(
		"summed over processors: background %s, on idle processors %s, assists %s, sweeping %s",
		units.Duration(gc.Background), units.Duration(gc.IdleMark),
		units.Duration(gc.Assist), units.Duration(gc.Sweep)))
	if gc.AssistBlocked > 0 {
		t.item("", "assists also blocked for "+units.Duration(gc.AssistBlocked)+", summed over goroutines")
	}
	t.heap()
	t.pauses()
	if len(gc.MMU) == 0 {
		return
	}
	t.heading("Minimum mutator utilization", "counting "+strings.Join(gc.MMUCounts, ", ")+" (-mmu)")
	table := newTable("window", "worst at", "left to program", " ")
	for _, point := range gc.MMU {
		table.add(point.Window.String(), units.Duration(point.WorstStart), units.Percent(point.Utilization),
			bar(point.Utilization, 1))
	}
	t.table(table)
}

func (t *text) heap() {
	heap := t.GC.Heap
	if heap == nil {
		return
	}
	var sizes, goals []float64
	var top, topGoal uint64
	for _, step := range heap.Timeline {
		sizes, goals = append(sizes, float64(step.Heap)), append(goals, float64(step.Goal))
		top, topGoal = max(top, step.Heap, step.Goal), max(topGoal, step.Goal)
	}
	peak := "peak " + units.Bytes(heap.Peak)
	if heap.GoalAtPeak > 0 {
		peak += ", when the goal was " + units.Bytes(heap.GoalAtPeak)
	}
	t.item("Heap", peak+"; charts go up to "+units.Bytes(top))
	t.chart("  size", sizes, float64(top))
	if topGoal > 0 {
		t.chart("  goal", goals, float64(top))
	}
}

func (t *text) pauses() {
	if len(t.GC.Pauses) == 0 {
		return
	}
	t.heading("Stop-the-world pauses", "wall time")
	table := newTable("reason ", "count", "p50", "p90", "p99", "max", "total")
	for _, p := range t.GC.Pauses {
		table.add(append([]string{p.Reason, units.Count(p.Count)}, distributionCells(p.Distribution)...)...)
	}
	t.table(table)
	longest := slices.MaxFunc(t.GC.Pauses, func(a, b gc.Pauses) int { return cmp.Compare(a.Max, b.Max) })
	if longest.LongestBy.Func != "" {
		t.item("  Longest", fmt.Sprintf("at %s, by %v", units.Duration(longest.LongestStart), longest.LongestBy))
	}
}

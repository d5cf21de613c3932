package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/analysis/annotation"
	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/analysis/tasks"
	"github.com/goscope/goscope/internal/base/units"
)

func (t *text) annotationOverview() {
	const rows = 5
	others := slices.DeleteFunc(slices.Clone(t.Tasks), t.hasOwnTable)
	if len(others)+len(t.Regions) == 0 {
		return
	}
	taskRows := min(len(others), max(2, rows-len(t.Regions)))
	regions := min(len(t.Regions), rows-taskRows)
	t.heading("Tasks and regions", "wall time of each")
	table := newTable(" ", "name ", "count", "incomplete", "p50", "p99", "max").withExtra("mostly ")
	add := func(kind string, list []annotation.Annotation) {
		for _, a := range list {
			cells := []string{"-", "-", "at least " + units.Duration(a.Slowest[0].Duration), ""}
			if a.Distribution != nil {
				cells = []string{
					atLeast(a.AtLeast.P50, a.P50), atLeast(a.AtLeast.P99, a.P99), atLeast(a.AtLeast.Max, a.Max),
					stateShares(a.States, 1),
				}
			}
			table.add(append([]string{kind, displayName(a.Name), units.Count(a.Count), units.Count(a.Incomplete)},
				cells...)...)
			if note := tailNote(&a); note != "" && (kind == "task" || len(others) == 0) {
				table.annotate(note)
			}
		}
	}
	add("task", others[:taskRows])
	add("region", t.Regions[:regions])
	t.table(table)
	t.more(int64(len(others)-taskRows+len(t.Regions)-regions), "-show tasks,regions")
}

func (t *text) slowestTrace() {
	isTraced := func(a annotation.Annotation) bool { return a.Slowest[0].TraceID != tasks.TraceID{} }
	if i := slices.IndexFunc(t.Tasks, isTraced); i >= 0 {
		t.linef("  the slowest %s: -trace-id %s", displayName(t.Tasks[i].Name), t.Tasks[i].Slowest[0].TraceID)
	}
}

func stateShares(b *tally.Breakdown, most int) string {
	if b == nil {
		return "not known"
	}
	return shares(stateParts(b), b.Total, most)
}

func displayName(name string) string { return cmp.Or(name, "(unnamed)") }

func (t *text) annotations(kind string, list []annotation.Annotation) {
	if len(list) == 0 {
		t.heading(kind+"s", "none; a program marks them with runtime/trace")
	}
	for _, a := range list {
		t.heading(kind+" "+displayName(a.Name),
			fmt.Sprintf("%s complete, %s incomplete", units.Count(a.Count-a.Incomplete), units.Count(a.Incomplete)))
		if a.Handler.Func != "" {
			t.item("  Handler", a.Handler.String())
		}
		for _, call := range a.Calls {
			t.item("  Calls", describeCall(&a, call))
		}
		if a.Distribution != nil {
			t.item("  Wall", percentiles(&a)+", total "+units.Duration(a.Total))
			if a.States != nil {
				t.item("  Summed", states(a.States))
			}
			for _, site := range a.Sites {
				t.item("  Begun", fmt.Sprintf("%s by %v, total %s, max %s",
					units.Plural(site.Count, "time"), site.Place, units.Duration(site.Total), units.Duration(site.Max)))
			}
			t.histogram(a.Distribution, "count", time.Duration.String)
			if a.Tail != nil {
				t.tail(a.Tail)
			}
		}
		t.instances(a.Slowest)
	}
}

func percentiles(a *annotation.Annotation) string {
	return fmt.Sprintf("p50 %s, p90 %s, p99 %s, max %s", atLeast(a.AtLeast.P50, a.P50), atLeast(a.AtLeast.P90, a.P90),
		atLeast(a.AtLeast.P99, a.P99), atLeast(a.AtLeast.Max, a.Max))
}

func (t *text) instances(list []tasks.Instance) {
	table := newTable("slowest", "start", "goroutine", "task", "time by state ")
	for _, in := range list {
		duration, byState, task := "at least "+units.Duration(in.Duration), "incomplete", "-"
		if !in.Incomplete {
			duration, byState = units.Duration(in.Duration), stateShares(in.States, 2)
		}
		if in.Task != 0 {
			task = strconv.FormatUint(uint64(in.Task), 10)
		}
		table.add(duration, units.Duration(in.Start), strconv.FormatUint(in.Goroutine, 10), task, byState)
		for _, log := range in.Logs {
			if log.Category == tasks.SpanCategory && in.TraceID != (tasks.TraceID{}) {
				table.annotate("-trace-id " + in.TraceID.String())
				continue
			}
			table.add("", "", "", "", fmt.Sprintf("+%s %s", units.Duration(log.Time-in.Start),
				strings.TrimPrefix(log.Category+": "+log.Message, ": ")))
		}
	}
	t.table(table)
}

func (t *text) logs() {
	if len(t.Logs) == 0 {
		t.heading("Logs", "none; a program writes them with runtime/trace")
	}
	for _, category := range t.Logs {
		t.heading("Log "+displayName(category.Category), units.Plural(category.Count, "message"))
		table := newTable("time", "message ")
		for _, entry := range category.First {
			table.add(units.Duration(entry.Time), entry.Message)
		}
		t.table(table)
		t.more(category.Count-int64(len(category.First)), "-top")
	}
}

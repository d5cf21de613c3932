package render

import (
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/stack"
)

var profileTitles = map[profile.Type]string{
	profile.Net:       "Waiting for the network",
	profile.Sync:      "Waiting on channels and locks",
	profile.Syscall:   "In system calls",
	profile.Sched:     "Waiting for a processor",
	profile.CPU:       "On the CPU",
	profile.Wall:      "On and off the CPU",
	profile.Critical:  "On the critical path",
	profile.Block:     "Waiting on channels and locks",
	profile.Mutex:     "Making others wait for a lock",
	profile.Goroutine: "Goroutines",
	profile.Calls:     "In the recorded calls",
	profile.Leak:      "Leaked goroutines",
}

// profilePage begins a page with what a profile is, and returns its total.
func profilePage(p *profile.Profile, terminal Terminal) (out *page, total int64) {
	total, _ = p.Total()
	title, note := profileTitles[p.Type], p.Measure.Format(total)
	switch name := p.Measure.Name; {
	case strings.HasPrefix(name, "inuse_") && p.InUseIsDifference():
		title = "Change of the memory in use"
	case strings.HasPrefix(name, "inuse_"):
		title, note = "In use", note+p.Measure.Noun()+inUseMoment(p)
	case strings.HasPrefix(name, "alloc_"):
		title, note = "Allocated", note+p.Measure.Noun()+", "+spanText(digest.Span{Duration: p.Duration})
	case p.Type == profile.Retained:
		title, note = "Held", note+p.Measure.Noun()+", by the path from a root"
	case p.Type == profile.Perf:
		title, note = perfTitle(p, total)
	case p.Type == profile.Other:
		title, note = "Profile of "+name, note+profile.Measure{Unit: p.Measure.Unit}.Noun()
	case p.Type == profile.Goroutine || p.Type == profile.Leak:
	case p.Type == profile.Critical:
		note += " of wall time"
	case p.Duration > 0:
		note += p.Measure.Noun() + " summed over goroutines, in " + units.Duration(p.Duration) + " of wall time"
	default:
		note += p.Measure.Noun() + " summed over goroutines, since the process started"
	}
	out = &page{Terminal: terminal}
	out.heading(title, note)
	return out, total
}

func inUseMoment(p *profile.Profile) string {
	if p.InUseIsExact() {
		return ", at the end"
	}
	return ", at the last GC cycle"
}

// Profile writes a table of a profile's top functions.
func Profile(w io.Writer, p *profile.Profile, terminal Terminal, most int, byCum bool) error {
	out, _ := profilePage(p, terminal)
	total, rows := p.Top(byCum)
	if len(rows) == 0 {
		return out.writeTo(w)
	}
	if p.Type == profile.Sched {
		out.say("A wait counts for the code that made the goroutine runnable.")
	}
	if p.Type.SkipsLibrary() {
		out.say("Flat" + onlyIf(p.Measure.IsTime(), " time") + " includes the Go library code that a function calls.")
	}
	out.linef("")
	extra := extraColumns(p.Type, total.Count > 0)
	noun := "function"
	if p.Type == profile.Retained {
		noun = "path"
	}
	table := newTable(slices.Concat([]string{"flat", "flat%", "cum", "cum%"}, extra, []string{noun + " "})...)
	for _, row := range rows[:min(most, len(rows))] {
		cells := []string{p.Measure.Format(row.Flat), units.Share(row.Flat, total.Flat), p.Measure.Format(row.Cum),
			units.Share(row.Cum, total.Flat)}
		if p.Type == profile.Wall || p.Type == profile.Critical {
			cells = append(cells, p.Measure.Format(row.OnCPU), mostOffCPU(row))
		} else if len(extra) > 0 {
			cells = append(cells, profile.Measure{}.Format(row.Count))
		}
		table.add(append(cells, stack.Tidy(row.Func))...)
	}
	out.table(table)
	if len(rows) > most {
		out.linef("  and %s (-top)", units.Plural(len(rows)-most, "more "+noun))
	}
	return out.writeTo(w)
}

func extraColumns(t profile.Type, counted bool) []string {
	switch {
	case t == profile.Wall || t == profile.Critical:
		return []string{"on CPU", "most off CPU "}
	case t == profile.Syscall:
		return []string{"calls"}
	case !counted:
		return nil
	case t == profile.CPU || t == profile.Perf || t == profile.Other:
		return []string{"samples"}
	case t == profile.Heap || t == profile.Allocs || t == profile.Retained:
		return []string{"objects"}
	}
	return []string{"waits"}
}

func mostOffCPU(row *profile.Row) string {
	var parts []part
	for _, state := range slices.Sorted(maps.Keys(row.ByState)) {
		parts = append(parts, part{reasonName(state), time.Duration(row.ByState[state])})
	}
	return shares(parts, time.Duration(row.Flat), 1)
}

// Labels writes a profile's value by each label.
func Labels(w io.Writer, p *profile.Profile, terminal Terminal, most int) error {
	out, total := profilePage(p, terminal)
	byKey := p.ByLabel()
	if len(byKey) == 0 {
		out.say("It has no labels. A program sets them with runtime/pprof.Do.")
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		out.heading(key, units.Plural(len(byKey[key]), "value"))
		table := newTable("", "", " ")
		addParts(table, p.Measure, byKey[key], total, most, "")
		out.table(table)
	}
	return out.writeTo(w)
}

func addParts(table *table, m profile.Measure, parts []profile.Part, whole int64, most int, prefix string) {
	for _, part := range parts[:min(most, len(parts))] {
		table.add(m.Format(part.Value), units.Share(part.Value, whole), prefix+part.Name)
	}
	if len(parts) > most {
		table.add("", "", prefix+units.Count(len(parts)-most)+" more (-top)")
	}
}

package report

import (
	"io"
	"maps"
	"slices"

	"github.com/goscope/goscope/internal/profile"
	"github.com/goscope/goscope/internal/units"
)

var profileTitles = map[profile.Type]string{
	profile.Net:     "Waiting for the network",
	profile.Sync:    "Waiting on channels and locks",
	profile.Syscall: "In system calls",
	profile.Sched:   "Waiting for a processor",
	profile.CPU:     "On the CPU",
	profile.Wall:    "On and off the CPU",
}

// WriteProfile writes a table of a profile's top functions.
func WriteProfile(w io.Writer, p *profile.Profile, terminal Terminal, most int, byCum bool) error {
	out := &page{Terminal: terminal}
	total, rows := p.Top(byCum)
	out.heading(profileTitles[p.Type], units.Duration(total.Flat)+" summed over goroutines, in "+units.Duration(p.Duration)+" of wall time")
	if len(rows) == 0 {
		return out.writeTo(w)
	}
	extra := []string{"waits"}
	switch p.Type {
	case profile.CPU:
		extra = []string{"samples"}
	case profile.Syscall:
		extra = []string{"calls"}
	case profile.Sched:
		out.linef("A wait counts for the code that made the goroutine runnable.")
	case profile.Wall:
		extra = []string{"on CPU", "most off CPU "}
	}
	if p.Type != profile.CPU {
		out.linef("Flat time includes the Go library code that a function calls.")
	}
	out.linef("")
	table := newTable(slices.Concat([]string{"flat", "flat%", "cum", "cum%"}, extra, []string{"function "})...)
	for _, row := range rows[:min(most, len(rows))] {
		cells := []string{units.Duration(row.Flat), units.Share(row.Flat, total.Flat), units.Duration(row.Cum), units.Share(row.Cum, total.Flat)}
		if p.Type == profile.Wall {
			cells = append(cells, units.Duration(row.OnCPU), mostOffCPU(row))
		} else {
			cells = append(cells, units.Count(row.Count))
		}
		table.add(append(cells, row.Func)...)
	}
	out.table(table)
	if len(rows) > most {
		out.linef("  and %s (-top)", units.Plural(len(rows)-most, "more function"))
	}
	return out.writeTo(w)
}

func mostOffCPU(row *profile.Row) string {
	var parts []part
	for _, state := range slices.Sorted(maps.Keys(row.ByState)) {
		parts = append(parts, part{reasonName(state), row.ByState[state]})
	}
	return shares(parts, row.Flat, 1)
}

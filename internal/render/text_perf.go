package render

import (
	"fmt"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/perf"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/stack"
)

func perfTitle(p *profile.Profile, total int64) (title, note string) {
	note = p.Measure.Format(total) + p.Measure.Noun() + " summed over threads"
	if p.Duration > 0 {
		note += ", in " + units.Duration(p.Duration) + " of wall time"
	}
	return "perf " + p.Measure.Name, note
}

// perfOverview shows perf in full if it is all that there is.
func (t *text) perfOverview() {
	switch {
	case t.Perf == nil || len(t.opts.Show) > 0:
	case t.Summary == nil && t.CPUProfile == nil || len(t.Perf.Events) == 0:
		t.perf()
	default:
		main := t.Perf.Events[0]
		t.perfEvent(main)
		t.perfTotals()
		t.perfLargest("Kernel", "under", main, main.KernelCallers)
		t.perfLargest("C", "under", main, main.CCallers)
		t.perfLargest("Threads", "on", main, main.Threads)
		t.perfLargest("Processes", "in", main, main.Processes)
		var others []string
		for _, e := range t.Perf.Events[1:] {
			others = append(others, e.Event+" "+perfTotal(e))
		}
		if len(others) > 0 {
			t.item("Events", strings.Join(others, ", "))
		}
	}
}

func (t *text) perf() {
	if len(t.Perf.Events) == 0 {
		t.heading("perf", "no samples")
	}
	for i, e := range t.Perf.Events {
		t.perfEvent(e)
		if i == 0 {
			t.perfTotals()
		}
		if len(e.Functions) > 0 {
			t.linef("")
			table := newTable("flat", "flat%", "cum%", "function ")
			for _, f := range e.Functions {
				table.add(e.Format(f.Flat), units.Share(f.Flat, e.Total), units.Share(f.Cum, e.Total),
					stack.Tidy(f.Func))
			}
			t.table(table)
		}
		t.perfSources("in the kernel, under ", e, e.KernelCallers)
		t.perfSources("in C, under ", e, e.CCallers)
		t.perfSources("on threads outside Go ", e, e.Threads)
		t.perfSources("in other processes ", e, e.Processes)
		if i == 0 {
			t.perfComparison()
		}
	}
}

func perfTotal(e *perf.EventSummary) string {
	return e.Format(e.Total) + profile.Measure{Unit: e.Unit}.Noun()
}

func (t *text) perfEvent(e *perf.EventSummary) {
	note := perfTotal(e)
	if e.Unit != "samples" {
		note += " from " + units.Plural(e.Samples, "sample")
	}
	t.heading("perf "+e.Event, note)
	var parts []part
	names := []string{"Go", "kernel", "C", "threads outside Go", "other processes", "unknown"}
	for i, value := range []*int64{e.Go, e.Kernel, e.C, e.OtherThreads, e.OtherProcesses, &e.Unknown} {
		if value != nil {
			parts = append(parts, part{names[i], time.Duration(*value)})
		}
	}
	if e.Total > 0 {
		t.item("Where", shares(parts, time.Duration(e.Total), len(parts)))
	}
}

func (t *text) perfTotals() {
	c := t.Perf.Comparison
	if c == nil {
		return
	}
	line := "perf " + units.Duration(c.Perf)
	if c.GoProfile != nil {
		line += ", Go's profile " + units.Duration(*c.GoProfile)
	}
	if c.PerfAll > c.Perf {
		line += "; with other processes, perf " + units.Duration(c.PerfAll)
	}
	if c.Process > 0 {
		line += ", the system's account " + units.Duration(c.Process)
	}
	t.item("CPU time", line)
}

// perfLargest names the first of some sources, if it has a share worth a line.
func (t *text) perfLargest(label, preposition string, e *perf.EventSummary, sources []perf.Source) {
	if len(sources) > 0 && sources[0].Value >= e.Total/100 {
		s := sources[0]
		t.item(label, fmt.Sprintf("%s %s %s, %s of that in %s", e.Format(s.Value), preposition, s.Name,
			units.Share(s.MostInValue, s.Value), s.MostIn))
	}
}

func (t *text) perfSources(title string, e *perf.EventSummary, sources []perf.Source) {
	if len(sources) == 0 {
		return
	}
	t.linef("")
	table := newTable("", "share", title, "most in ")
	for _, s := range sources {
		table.add(e.Format(s.Value), units.Share(s.Value, e.Total), s.Name,
			s.MostIn+" "+units.Share(s.MostInValue, s.Value))
	}
	t.table(table)
}

func (t *text) perfComparison() {
	c := t.Perf.Comparison
	if c == nil || len(c.Functions) == 0 {
		return
	}
	t.heading("perf and Go's profile", "CPU time, with the library code each calls")
	table := newTable("Go's", "perf", "of it kernel", "of it C", "function ")
	for _, f := range c.Functions {
		kernel := "-"
		if f.Kernel != nil {
			kernel = units.Duration(*f.Kernel)
		}
		table.add(units.Duration(f.GoProfile), units.Duration(f.Perf), kernel, units.Duration(f.C), stack.Tidy(f.Func))
	}
	t.table(table)
}

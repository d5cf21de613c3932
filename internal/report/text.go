package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/units"
)

// Section is a part of the report that can be shown in full.
type Section string

// The sections.
const (
	Goroutines Section = "goroutines"
	Tasks      Section = "tasks"
	Regions    Section = "regions"
	Logs       Section = "logs"
	GC         Section = "gc"
	Processors Section = "processors"
)

// Sections lists every section, in the order in which they are shown.
var Sections = []Section{Processors, GC, Goroutines, Tasks, Regions, Logs}

// TextOptions choose what the text report shows.
type TextOptions struct {
	Terminal
	// Show lists the sections to show in full. With none, an overview fills one screen.
	Show []Section
	// Runtime lists the runtime's goroutines too.
	Runtime bool
	// Input is how a command line names what is reported on.
	Input string
}

type text struct {
	page
	*analysis.Summary
	opts TextOptions
}

// WriteText writes the report for a person to read.
func (r *Report) WriteText(w io.Writer, opts TextOptions) error {
	t := &text{page: page{Terminal: opts.Terminal}, opts: opts}
	reports := r.Recordings
	if r.Summary != nil {
		reports = []*Report{r}
	}
	for _, one := range reports {
		t.Summary = one.Summary
		t.title(one.Recording)
		t.body()
	}
	if len(opts.Show) == 0 {
		t.linef("")
		t.linef("More: goscope report -show all %s", opts.Input)
		t.linef("      goscope profile -type wall %s", opts.Input)
	}
	return t.writeTo(w)
}

func (t *text) title(r *Recording) {
	facts := []string{units.Duration(t.Trace.Duration) + " of wall time"}
	if t.Trace.From > 0 {
		facts[0] += " from " + units.Duration(t.Trace.From)
	}
	facts = append(facts, units.Plural(t.Trace.Goroutines, "goroutine"))
	if r.GoVersion != "" {
		facts = append(facts, r.GoVersion)
	}
	t.heading(cmp.Or(r.Service, r.Path), strings.Join(facts, ", "))
}

func (t *text) body() {
	if len(t.opts.Show) == 0 {
		t.overview()
	}
	full := map[Section]func(){
		Processors: t.processors, GC: t.gc, Goroutines: t.goroutines, Logs: t.logs,
		Tasks:   func() { t.annotations("Task", t.Tasks) },
		Regions: func() { t.annotations("Region", t.Regions) },
	}
	for _, section := range Sections {
		if slices.Contains(t.opts.Show, section) {
			full[section]()
		}
	}
}

func (t *text) overview() {
	t.linef("")
	t.processorItems()
	t.gcItems()
	if t.CPU != nil {
		t.hotspots(3)
	}
	t.groupTable(5)
	t.annotationOverview()
}

func (t *text) hotspots(most int) {
	t.heading("CPU", "share of "+units.Plural(t.CPU.Samples, "sample")+", with the Go library code each calls")
	table := newTable("", " ", " ")
	for _, f := range t.CPU.Functions[:min(most, len(t.CPU.Functions))] {
		table.add(units.Share(f.Samples, t.CPU.Samples), f.Func, f.FileLine())
	}
	t.table(table)
}

// part is a share of some time.
type part struct {
	name string
	time time.Duration
}

// shares lists the largest parts that are not zero, as in "select 80%, running 15%".
func shares(parts []part, whole time.Duration, most int) string {
	slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(b.time, a.time) })
	var list []string
	for _, p := range parts[:min(most, len(parts))] {
		if p.time > 0 {
			list = append(list, fmt.Sprintf("%s %s", p.name, units.Share(p.time, whole)))
		}
	}
	return strings.Join(list, ", ")
}

func stateParts(b *analysis.Breakdown) []part {
	parts := []part{
		{"running", b.Exec - b.Assist - b.Sweep}, {"GC assist", b.Assist}, {"GC sweep", b.Sweep}, {"sched wait", b.SchedWait},
		{"syscall", b.Syscall - b.SyscallBlocked}, {"blocked syscall", b.SyscallBlocked},
	}
	for _, reason := range b.Reasons() {
		parts = append(parts, part{reasonName(reason), b.Block[reason]})
	}
	return parts
}

// reasonName shortens the reasons that would crowd a table.
func reasonName(reason string) string {
	return cmp.Or(map[string]string{
		"GC mark assist wait for work": "GC assist wait",
		"sync.(*Cond).Wait":            "sync.Cond",
	}[reason], reason)
}

// states lists every state with its time, as in "select 8.00ms, running 2.00ms".
func states(b *analysis.Breakdown) string {
	parts := stateParts(b)
	slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(b.time, a.time) })
	var list []string
	for _, p := range parts {
		if p.time > 0 {
			list = append(list, p.name+" "+units.Duration(p.time))
		}
	}
	return strings.Join(list, ", ")
}

package render

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/model"
	"github.com/goscope/goscope/internal/stack"
	"github.com/goscope/goscope/internal/verdict"
)

// Section is a part of the report that can be shown in full.
type Section string

// The sections.
const (
	Findings   Section = "findings"
	Path       Section = "path"
	Goroutines Section = "goroutines"
	Tasks      Section = "tasks"
	Regions    Section = "regions"
	Logs       Section = "logs"
	GC         Section = "gc"
	Processors Section = "processors"
	Calls      Section = "calls"
	CPU        Section = "cpu"
	Perf       Section = "perf"
	Memory     Section = "memory"
	Contention Section = "contention"
	Stacks     Section = "stacks"
	Metrics    Section = "metrics"
)

// Sections lists every section, in the order in which they are shown.
var Sections = []Section{
	Findings, Path, Processors, GC, Goroutines, Tasks, Regions, Logs,
	Calls, CPU, Perf, Memory, Contention, Stacks, Metrics,
}

// TextOptions choose what the text report shows.
type TextOptions struct {
	Terminal
	// Show lists the sections to show in full. With none, it is an overview that fits the terminal.
	Show []Section
	// Top is how many groups of stacks to list.
	Top int
	// Runtime lists the runtime's goroutines too.
	Runtime bool
	// Inputs are what the command line named, for the commands that the report suggests.
	Inputs []string
}

func (o TextOptions) arguments() string {
	var words []string
	for _, input := range o.Inputs {
		words = append(words, plaintext.ShellPath(input))
	}
	return strings.Join(words, " ")
}

type text struct {
	page
	*analysis.Summary
	*digest.Digest
	verdict.Verdict
	opts    TextOptions
	brevity brevity
}

// Report writes a report for a person to read.
func Report(w io.Writer, r *model.Reports, opts TextOptions) error {
	var t *text
	for _, one := range r.Recordings {
		if t != nil {
			t.linef("")
			if err := t.writeTo(w); err != nil {
				return err
			}
		}
		t = fitted(one, opts)
	}
	t.packages(r.Recordings)
	if len(opts.Show) == 0 {
		t.linef("")
		t.linef("More: goscope report -show all %s", opts.arguments())
		if kind := t.suggestedProfile(); kind != "" && t.brevity < withoutDetails {
			t.linef("      goscope profile -type %s %s", kind, opts.arguments())
		}
	}
	return t.writeTo(w)
}

func (t *text) suggestedProfile() string {
	switch {
	case t.Traced != nil:
		return "calls"
	case t.Perf != nil:
		return "perf"
	case t.Summary != nil:
		return "wall"
	case t.CPUProfile != nil:
		return "cpu"
	case t.Memory != nil && t.Memory.Allocated != nil:
		return "allocs"
	}
	return ""
}

func (t *text) title(one *model.Report) {
	r := one.Recording
	facts := []string{"no execution trace"}
	if t.Summary != nil {
		facts = []string{units.Duration(t.Trace.Duration) + " of wall time",
			units.Plural(t.Trace.Goroutines, "goroutine")}
		if t.isServer() {
			facts[1] += " in all, " + units.Count(t.Trace.Alive) + " alive at the end"
		}
		if t.Trace.From > 0 {
			facts[0] += " from " + units.Duration(t.Trace.From)
		}
	} else if t.Metrics != nil {
		facts = []string{units.Duration(t.Metrics.Duration) + " of wall time", facts[0]}
	}
	if r.GoVersion != "" {
		facts = append(facts, r.GoVersion)
	}
	t.heading(cmp.Or(r.Service, r.Path), strings.Join(facts, ", "))
	if t.Summary != nil && t.Trace.Partial {
		t.item("Partial", one.Shortfall())
	}
	if r.IsTest && r.Exit.Failed() {
		t.item("Failed", failureOfTests(r.Exit))
	}
	if r.Trigger != "" {
		t.item("Trigger", r.Trigger)
	}
}

func (t *text) body(r model.Recording) {
	t.answer()
	switch {
	case len(t.opts.Show) > 0 && !slices.Contains(t.opts.Show, Tasks):
	case t.isServer() && t.brevity >= withoutEndpoints && len(t.Findings) > 0: // a finding names its endpoint
	case t.isServer():
		t.endpoints()
	case t.isAbout(verdict.OfTests):
		t.tests()
	case t.isAbout(verdict.OfBenchmark) && len(r.Benchmarks) > 0:
		t.benchmarks(r.Benchmarks)
	}
	switch {
	case t.brevity >= withOneFinding:
		t.findings(1)
	case len(t.opts.Show) == 0:
		t.findings(2)
	case slices.Contains(t.opts.Show, Findings):
		t.findings(len(t.Findings))
	case len(t.Findings) > 0:
		t.findings(0)
	}
	switch {
	case len(t.opts.Show) > 0:
		for _, section := range Sections[1:] {
			if slices.Contains(t.opts.Show, section) {
				t.section(section)
			}
		}
	case t.Summary != nil:
		t.overview()
	default:
		t.overviewWithoutTrace()
		if t.Traced != nil {
			t.callTable(8)
		}
	}
	t.perfOverview()
	if len(t.Caveats) > 0 {
		t.linef("")
	}
	isStarved := len(verdict.Matching(t.Findings, []verdict.ID{verdict.CPUStarved})) > 0
	for _, c := range t.Caveats {
		if c.ID != digest.ShortOfCPU || !isStarved || len(t.opts.Show) > 0 { // the finding has the same figures
			t.item("Caveat", c.Text)
		}
	}
}

// sectionWriter can write only if what it needs is present.
type sectionWriter struct {
	write   func()
	present bool
	needs   string
}

func (t *text) writerOf(section Section) sectionWriter {
	hasTrace := t.Summary != nil
	return map[Section]sectionWriter{
		Path:       {t.path, hasTrace && t.Path != nil, "critical path without an execution trace"},
		Processors: {t.processors, hasTrace, "execution trace"},
		GC:         {t.gc, hasTrace, "execution trace"},
		Goroutines: {t.goroutines, hasTrace, "execution trace"},
		Tasks:      {func() { t.annotations("Task", t.Tasks) }, hasTrace, "execution trace"},
		Regions:    {func() { t.annotations("Region", t.Regions) }, hasTrace, "execution trace"},
		Logs:       {t.logs, hasTrace, "execution trace"},
		Calls:      {t.calls, t.Traced != nil, "record of calls, which run -calls makes"},
		CPU:        {t.functions, t.CPUProfile != nil || t.OtherProfile != nil, "CPU profile"},
		Perf:       {t.perf, t.Perf != nil, "perf recording"},
		Memory:     {t.memory, t.Memory != nil, "heap profile or metrics"},
		Contention: {t.contention, t.Contention != nil, "block or mutex profile"},
		Stacks:     {t.stacks, t.Stacks != nil || t.Leaks != nil, "goroutine profile or dump"},
		Metrics:    {t.metrics, t.Metrics != nil, "runtime metrics"},
	}[section]
}

// section says what is missing only if that was asked for by name.
func (t *text) section(section Section) {
	if s := t.writerOf(section); s.present {
		s.write()
	} else if len(t.opts.Show) < len(Sections) {
		t.heading(string(section), "nothing to show: there is no "+s.needs)
	}
}

// name leaves a function's import path to the sections in full.
func (t *text) name(function string) string {
	if len(t.opts.Show) == 0 {
		return stack.Short(function)
	}
	return stack.Tidy(function)
}

func (t *text) place(p stack.Place) string { return t.name(p.Func) + " (" + p.FileLine() + ")" }

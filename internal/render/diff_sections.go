package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/compare"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/gate"
	"github.com/goscope/goscope/internal/stack"
	"github.com/goscope/goscope/internal/verdict"
)

// Text and Markdown show the same items and sections, which this file lays out.

type diffSection struct {
	title, note string
	rows        []diffRow
	// more counts the rows that did not fit.
	more int
}

type diffRow struct {
	// name comes from the input, and label is ours. Either may be empty.
	name, label       string
	old, new, percent string
	withinNoise       bool
}

const noiseMark = "~"

func (r diffRow) mark() string { return onlyIf(r.withinNoise, noiseMark) }

func (s *diffSection) add(name, label string, m profile.Measure, c *compare.Change) {
	if c != nil {
		was, is := figures(m, c)
		s.rows = append(s.rows, diffRow{name, label, was, is, delta(c), c.WithinNoise})
	}
}

func gateItems(checks []gate.Check) (items []item) {
	for _, check := range checks {
		items = append(items, item{outcomeLabels[check.Outcome], DescribeCheck(check)})
	}
	return items
}

func itemsLabelled(label string, texts []string) (items []item) {
	for _, text := range texts {
		items = append(items, item{label, text})
	}
	return items
}

func openingItems(c *compare.Comparison) []item {
	return []item{{"Old", describeSide(c.Old)}, {"New", describeSide(c.New)},
		{"Compared", c.Basis.String() + ", " + c.Basis.Reason}}
}

var coverageWords = map[compare.Coverage]string{compare.WholeRun: "a run of ", compare.Window: "a window of "}

func describeSide(s compare.Side) string {
	text := s.Path
	if s.Duration > 0 {
		text += ": " + coverageWords[s.Covers] + units.Duration(s.Duration)
	}
	if s.Tasks > 0 {
		text += ", " + units.Plural(s.Tasks, "task")
	}
	if s.Runs > 1 {
		text += fmt.Sprintf("; and %d more", s.Runs-1)
	}
	return text
}

func findingItems(f *compare.Findings) (items []item) {
	if f == nil {
		return nil
	}
	describe := func(f verdict.Finding) string { return fmt.Sprintf("%s (%s): %s", f.ID, f.Severity, f.Summary) }
	name := func(p stack.Place) string { return cmp.Or(stack.Tidy(p.Func), "none") }
	for _, came := range f.Came {
		items = append(items, item{"Came", describe(came)})
	}
	for _, went := range f.Went {
		items = append(items, item{"Went", describe(went)})
	}
	for _, s := range f.Stayed {
		text := describe(s.New)
		if s.Old.Severity != s.New.Severity {
			text += fmt.Sprintf(" (was %s)", s.Old.Severity)
		}
		if s.CulpritChanged {
			text += fmt.Sprintf(" (the culprit changed from %s to %s)", name(s.Old.Culprit), name(s.New.Culprit))
		}
		if was := name(s.Old.Inside); s.Old.Inside.Func != "" && was != name(s.New.Inside) {
			text += fmt.Sprintf(" (was inside %s)", was)
		}
		items = append(items, item{"Stayed", text})
	}
	if len(items) == 0 {
		return []item{{"Findings", "none on either side"}}
	}
	return items
}

func closingItems(c *compare.Comparison) []item {
	noise := item{"Noise", noiseMark + " marks a change within what one run each can show: up to " +
		units.Percent(c.NoiseFloor) + ", and more for tiny figures, few samples or a busy machine"}
	if c.NoiseFloor == 0 {
		noise.text = "the figures are means, and " + noiseMark + " marks a change within the 95% interval of " +
			"their spread. Findings and counts are those of the first pair"
	}
	return slices.Concat([]item{noise}, itemsLabelled("Left out", c.LeftOut), itemsLabelled("Caveat", c.Caveats))
}

// diffSections returns those that have rows, with top names at most in each list.
func diffSections(c *compare.Comparison, top int) []diffSection {
	overall := diffSection{title: "Overall"}
	overall.add("", "elapsed time", inNanoseconds, c.Elapsed)
	overall.add("", "CPU time", inNanoseconds, c.CPU)
	overall.add("", "allocated", inBytes, c.Allocated)
	overall.add("", "in use at the end", inBytes, c.InUse)
	overall.add("", "goroutines at the end", inCounts, c.Goroutines)

	states := diffSection{title: "Time by state", note: "summed over the program's goroutines"}
	for _, s := range c.States {
		states.add("", reasonName(s.Name), inNanoseconds, s.Time)
	}
	all := []diffSection{overall, states, gcSection(c.GC)}
	if c.Basis.Per == compare.PerOperation {
		all = nil // the totals add nothing to the benchmarks
	}
	all = slices.Concat(benchmarkSections(c.Benchmarks), all)
	if c.OfServers {
		const endpoints = 20
		all = slices.Insert(all, 0, latencySection("Endpoints", c.Tasks, max(top, endpoints)))
	} else {
		all = append(all, latencySection("Tasks", c.Tasks, top))
	}
	all = append(all, latencySection("Regions", c.Regions, top))
	for _, p := range c.Profiles {
		all = append(all, functionSection(p))
	}
	return slices.DeleteFunc(all, func(s diffSection) bool { return len(s.rows) == 0 })
}

// benchmarkSections lists the functions of those whose time has changed.
func benchmarkSections(list []compare.Benchmark) []diffSection {
	all := []diffSection{{title: "Benchmarks", note: "without their set-up"}}
	for _, b := range list {
		all[0].add(b.Name, "time", inNanoseconds, b.Time)
		all[0].add(b.Name, "CPU time", inNanoseconds, b.CPU)
		all[0].add(b.Name, "allocated", inBytes, b.Allocated)
		all[0].add(b.Name, "allocations", inCounts, b.Allocs)
		if b.Time.WithinNoise && len(list) > 1 {
			continue
		}
		s := diffSection{title: "Time by function", note: "of " + b.Name + ", with the Go library code each calls"}
		for _, f := range b.Functions {
			s.add(stack.Tidy(f.Func), "", inNanoseconds, &f.Change)
		}
		all = append(all, s)
	}
	return all
}

func gcSection(gc *compare.GC) diffSection {
	s := diffSection{title: "GC"}
	if gc != nil {
		s.add("", "cycles", inCounts, gc.Cycles)
		s.add("", "world stopped", inNanoseconds, gc.STW)
		s.add("", "work, over processors", inNanoseconds, gc.Work)
		s.add("", "of which assists", inNanoseconds, gc.Assist)
		s.add("", "peak heap", inBytes, gc.PeakHeap)
	}
	return s
}

func latencySection(title string, list []compare.Latency, top int) diffSection {
	s := diffSection{title: title, note: "wall time of each", more: max(0, len(list)-top)}
	for _, l := range list[:len(list)-s.more] {
		s.rows = append(s.rows, diffRow{name: l.Name, label: "count", old: units.Count(l.OldCount),
			new: units.Count(l.NewCount)})
		if l.OldIncomplete+l.NewIncomplete > 0 {
			was, is := units.Count(l.OldIncomplete), units.Count(l.NewIncomplete)
			s.rows = append(s.rows, diffRow{name: l.Name, label: "incomplete", old: was, new: is})
		}
		s.add(l.Name, "p50", inNanoseconds, l.P50)
		s.add(l.Name, "p99", inNanoseconds, l.P99)
	}
	return s
}

var diffTitles = map[profile.Type]string{
	profile.CPU: "CPU", profile.Allocs: "Allocations", profile.Heap: "Memory in use", profile.Wall: "Wall time",
	profile.Block: "Blocking", profile.Mutex: "Lock holding", profile.Goroutine: "Goroutines",
	profile.Leak: "Leaked goroutines", profile.Net: "Network waits", profile.Sync: "Sync waits",
	profile.Syscall: "System calls", profile.Sched: "Scheduler waits",
}

func functionSection(p compare.Functions) diffSection {
	s := diffSection{
		title: cmp.Or(diffTitles[p.Type], "Profile") + " by function", note: "with the Go library code each calls",
	}
	switch p.Type {
	case profile.Other:
		s.note = strings.TrimSpace(p.Measure + " in " + p.Unit)
	case profile.Retained:
		s.title, s.note = "Memory by holder", "what a variable or field holds itself, without its fields"
	}
	measure := profile.Measure{Unit: p.Unit}
	namesakes := map[string]int{}
	for _, f := range p.Functions {
		namesakes[stack.Tidy(f.Func)]++
	}
	for _, f := range p.Functions {
		name := stack.Tidy(f.Func)
		if namesakes[name] > 1 { // after an upgrade, only the major version tells two rows apart
			name = strings.ReplaceAll(f.Func, "%2e", ".")
		}
		s.add(name, "", measure, &f.Change)
	}
	s.add("", "whole profile", measure, p.Total)
	return s
}

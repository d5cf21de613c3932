package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/stack"
	"github.com/goscope/goscope/internal/verdict"
)

// answer opens the report. Its parts are shown with the findings in full.
func (t *text) answer() {
	if t.Answer == nil {
		return
	}
	t.heading("Answer", "")
	t.hanging("  ", t.Answer.Summary)
	if !slices.Contains(t.opts.Show, Findings) {
		return
	}
	t.linef("")
	table := newTable("share", "time", "state ", "culprit ", " ", "inside ")
	for _, p := range t.Answer.Parts {
		table.add(units.Share(p.Time, t.Answer.Time), units.Duration(p.Time), p.State, stack.Tidy(p.Culprit.Func),
			p.Culprit.FileLine(), stack.Short(p.Inside.Func))
	}
	t.table(table)
}

// findings writes the first few in full, and a line for each of the others.
func (t *text) findings(full int) {
	note := "worst first"
	if len(t.Findings) == 0 {
		note = "none"
	}
	if t.Summary == nil {
		note += "; most problems only show in an execution trace"
	}
	t.heading("Findings", note)
	if len(t.Findings) == 0 && t.Summary == nil && t.Stacks != nil {
		t.lockQueues()
	}
	if t.brevity == withoutDetails && len(t.Findings) > 0 {
		t.finding(1, t.Findings[0])
		t.more(int64(len(t.Findings)-1), "-show findings")
		return
	}
	for i, f := range t.Findings {
		if i > 0 && i <= full {
			t.linef("")
		}
		if i < full {
			t.finding(i+1, f)
		} else {
			t.findingLine(i+1, f)
		}
	}
}

func (t *text) findingLine(number int, f verdict.Finding) {
	t.hanging(fmt.Sprintf("  %d. ", number),
		fmt.Sprintf("%s (%s)%s", f.ID, t.costText(f), t.placeText(" in ", f.Culprit)))
}

func (t *text) finding(number int, f verdict.Finding) {
	t.hanging(fmt.Sprintf("  %d. ", number), fmt.Sprintf("%s (%s)", t.bold(string(f.ID)), t.costText(f)))
	t.hanging("     ", f.Summary)
	t.labelled("Holder", stack.Tidy(f.Holder))
	t.labelled("Culprit", t.placeText("", f.Culprit))
	if t.brevity < withoutDetails {
		t.labelled("Inside", t.placeText("", f.Inside))
		t.labelled("Via", stack.Tidy(f.Via.Func))
	}
	if t.brevity < withoutDetails || !strings.Contains(f.Summary, f.Task) {
		t.labelled(t.taskLabel(), f.Task)
	}
	t.labelled("Fix", f.Advice)
	if t.brevity == withoutDetails {
		return
	}
	var ids []string
	for _, symptom := range f.Symptoms {
		ids = append(ids, string(symptom.ID))
	}
	t.labelled("Explains", strings.Join(slices.Compact(ids), ", "))
	t.linef("     See      %s", f.Command)
}

func (t *text) taskLabel() string {
	switch {
	case t.isServer():
		return "Endpoint"
	case t.isAbout(verdict.OfTests), t.isAbout(verdict.OfBenchmark):
		return "In"
	}
	return "Task"
}

// lockQueues says what one moment cannot show.
func (t *text) lockQueues() {
	var waiting int64
	for _, g := range t.Stacks.Groups {
		if strings.Contains(g.State, "Mutex") && !g.Runtime {
			waiting += g.Count
		}
	}
	if waiting > 0 {
		t.hanging("  ", fmt.Sprintf("The queues for locks have %s. If the program hangs, wait some minutes "+
			"and take a dump with debug=2, which says how long each has waited.",
			units.Plural(waiting, "goroutine")))
	}
}

func (t *text) labelled(label, value string) {
	if value != "" {
		t.hanging(fmt.Sprintf("     %-9s", label), value)
	}
}

func (t *text) placeText(prefix string, p stack.Place) string {
	if t.brevity >= withOneFinding {
		return onlyIf(p.Func != "", prefix+t.place(p))
	}
	return onlyIf(p.Func != "", prefix+p.String())
}

func (t *text) costText(f verdict.Finding) string {
	switch {
	case f.Cost == 0 || f.ID == verdict.Deadlock:
		return string(f.Severity)
	case f.CostKind == verdict.Latency && t.isAbout(verdict.OfBenchmark):
		return fmt.Sprintf("%s, costs up to %s of the loop", f.Severity, units.Duration(f.Cost))
	case f.CostKind == verdict.Latency:
		return fmt.Sprintf("%s, adds %s of latency", f.Severity, units.Duration(f.Cost))
	}
	bound := "about"
	if f.ID == verdict.CPUHotspot {
		bound = "at most"
	}
	elapsed := t.Answer.Time
	if t.Summary != nil {
		elapsed = t.Trace.Duration
	}
	return fmt.Sprintf("%s, costs %s %s of %s", f.Severity, bound, units.Duration(f.Cost), units.Duration(elapsed))
}

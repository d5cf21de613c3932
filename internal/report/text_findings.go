package report

import (
	"fmt"
	"strings"

	"github.com/goscope/goscope/internal/diagnose"
	"github.com/goscope/goscope/internal/units"
)

// findings writes the first few in full, and a line for each of the others.
func (t *text) findings(full int) {
	if len(t.Findings) == 0 {
		note := "nothing stands out"
		if t.Summary == nil {
			note += ", though most problems only show in an execution trace"
		}
		t.heading("Findings", note)
		return
	}
	t.heading("Findings", "worst first")
	for i, f := range t.Findings {
		if i > 0 && i <= full {
			t.linef("")
		}
		if i >= full {
			t.hanging(fmt.Sprintf("  %d. ", i+1), fmt.Sprintf("%s (%s)%s", f.ID, t.costText(f), culpritText(f, " in ")))
			continue
		}
		t.hanging(fmt.Sprintf("  %d. ", i+1), fmt.Sprintf("%s (%s)", t.bold(string(f.ID)), t.costText(f)))
		t.hanging("     ", f.Summary)
		if culprit := culpritText(f, ""); culprit != "" {
			t.hanging("     Culprit  ", culprit)
		}
		t.hanging("     Fix      ", f.Advice)
		if len(f.Symptoms) > 0 {
			var ids []string
			for _, symptom := range f.Symptoms {
				ids = append(ids, string(symptom.ID))
			}
			t.hanging("     Explains ", strings.Join(ids, ", "))
		}
		t.linef("     See      %s", f.Command)
	}
}

func culpritText(f diagnose.Finding, prefix string) string {
	if f.Culprit.Func == "" {
		return ""
	}
	return prefix + f.Culprit.String()
}

func (t *text) costText(f diagnose.Finding) string {
	switch {
	case f.Cost == 0 || f.ID == diagnose.Deadlock:
		return string(f.Severity)
	case f.CostKind == diagnose.Latency:
		return fmt.Sprintf("%s, adds %s of latency", f.Severity, units.Duration(f.Cost))
	}
	return fmt.Sprintf("%s, costs about %s of %s", f.Severity, units.Duration(f.Cost), units.Duration(t.Trace.Duration))
}

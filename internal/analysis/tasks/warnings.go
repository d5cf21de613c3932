package tasks

import (
	"fmt"
	"slices"

	"github.com/goscope/goscope/internal/format/trace"
)

// complaint is a misuse of the annotation API.
type complaint struct {
	format string
	name   trace.NameID
}

func (a *Tracker) complain(format string, name trace.NameID, now trace.Time) {
	if a.window.Holds(now, now) {
		a.complaints[complaint{format, name}]++
	}
}

func (c complaint) warning(count int, symbols trace.Symbols) string {
	warning := fmt.Sprintf(c.format, symbols.Name(c.name))
	if count > 1 {
		warning += fmt.Sprintf(" (%d times)", count)
	}
	return warning
}

// Warnings names the misuses of tasks and regions, once the trace has ended.
func (a *Tracker) Warnings(symbols trace.Symbols) []string {
	const most = 5
	var warnings []string
	for complaint, count := range a.complaints {
		warnings = append(warnings, complaint.warning(count, symbols))
	}
	slices.Sort(warnings)
	if len(warnings) > most {
		return append(warnings[:most], fmt.Sprintf("and %d more warnings about tasks and regions", len(warnings)-most))
	}
	return warnings
}

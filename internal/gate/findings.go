package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/verdict"
)

// AnyFinding stands for every id but cpu-hotspot, since computing may be the program's job.
const AnyFinding verdict.ID = "any"

// Evidence is what one recording shows.
type Evidence struct {
	Name string
	verdict.Verdict
	HasTrace bool
	// Gap says why findings may have been missed, if they may.
	Gap string
}

// Findings is the gate that trips on a finding with one of the ids, in any of the recordings.
func Findings(ids []verdict.ID, recordings []Evidence) Result {
	counted := ids
	if slices.Contains(ids, AnyFinding) {
		counted = slices.DeleteFunc(verdict.IDs(), func(id verdict.ID) bool { return id == verdict.CPUHotspot })
		counted = append(counted, ids...)
	}
	var found []string
	var broken, missing string
	for _, e := range recordings {
		for _, id := range verdict.Matching(e.Findings, counted) {
			found = append(found, string(id))
		}
		missing = cmp.Or(missing, e.lacks(ids))
	}
	if len(found) > 0 {
		slices.Sort(found)
		broken = "found " + strings.Join(slices.Compact(found), ", ")
	}
	return decide(broken, missing)
}

func (e Evidence) lacks(ids []verdict.ID) string {
	if e.Gap != "" {
		return fmt.Sprintf("-fail-on cannot be judged from %s: %s", e.Name, e.Gap)
	}
	for _, id := range ids {
		if slices.Contains(e.Blind, id) || id == AnyFinding && !e.HasTrace {
			return fmt.Sprintf("-fail-on %s cannot be judged from what %s holds\n"+
				"Give it a whole recording, with the trace and metrics", id, e.Name)
		}
	}
	return ""
}

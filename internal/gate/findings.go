package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/model"
	"github.com/goscope/goscope/internal/verdict"
)

// AnyFinding stands for every id but cpu-hotspot, since computing may be the program's job.
const AnyFinding verdict.ID = "any"

// Findings is the gate that trips on a finding with one of the ids, in any recording of an input.
func Findings(ids []verdict.ID, input string, report *model.Reports) Result {
	counted := ids
	if slices.Contains(ids, AnyFinding) {
		counted = slices.DeleteFunc(verdict.IDs(), func(id verdict.ID) bool { return id == verdict.CPUHotspot })
		counted = append(counted, ids...)
	}
	var found []string
	var broken, missing string
	for _, r := range report.Recordings {
		for _, id := range verdict.Matching(r.Findings, counted) {
			found = append(found, string(id))
		}
		missing = cmp.Or(missing, lacks(r, ids))
	}
	if report.Gap != "" {
		missing = cmp.Or(missing, fmt.Sprintf(cannotJudge, input, report.Gap))
	}
	if len(found) > 0 {
		slices.Sort(found)
		broken = "found " + strings.Join(slices.Compact(found), ", ")
	}
	return decide(broken, missing)
}

const cannotJudge = "-fail-on cannot be judged from %s: %s"

func lacks(r *model.Report, ids []verdict.ID) string {
	name := r.Recording.Path
	if gap := cmp.Or(r.Gap, r.Unseen); gap != "" {
		return fmt.Sprintf(cannotJudge, name, gap)
	}
	for _, id := range ids {
		if slices.Contains(r.Blind, id) || id == AnyFinding && r.Summary == nil {
			return fmt.Sprintf("-fail-on %s cannot be judged from what %s holds\n"+
				"Give it a whole recording, with the trace and metrics", id, name)
		}
	}
	return ""
}

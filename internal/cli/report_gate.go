package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/report"
	"github.com/goscope/goscope/internal/verdict"
)

// findingGate is the ids that -fail-on names.
type findingGate []verdict.ID

const anyFinding verdict.ID = "any"

func gateOf(cmd *cli.Command) (findingGate, error) {
	if !cmd.IsSet("fail-on") {
		return nil, nil
	}
	return choices(cmd, "fail-on", append(verdict.IDs(), anyFinding)...)
}

// judge does not let a gate pass for want of the files that would have tripped it.
func (gate findingGate) judge(r *report.Report) error {
	ids := gate
	if slices.Contains(gate, anyFinding) {
		// Computing may be the program's job, so a hot spot counts only by name.
		ids = slices.DeleteFunc(verdict.IDs(), func(id verdict.ID) bool { return id == verdict.CPUHotspot })
		ids = append(ids, gate...)
	}
	var found []verdict.ID
	var unjudged error
	for _, one := range append(slices.Clone(r.Recordings), r) {
		found = append(found, verdict.Matching(one.Findings, ids)...)
		if one.Partial {
			unjudged = errors.New("-fail-on cannot be judged, since some of the input could not be analysed\nSee the warnings")
		}
		for _, id := range gate {
			if slices.Contains(one.Blind, id) || id == anyFinding && one.Recording != nil && one.Summary == nil {
				unjudged = fmt.Errorf("-fail-on %s cannot be judged from what %s holds\nGive it a whole recording, with the trace and metrics", id, one.Recording.Path)
			}
		}
	}
	if slices.Sort(found); len(found) > 0 {
		return &exitError{exitGate, fmt.Errorf("found %s", join(slices.Compact(found), ", "))}
	}
	return unjudged
}

package cli

import (
	"cmp"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/gate"
	"github.com/goscope/goscope/internal/report"
	"github.com/goscope/goscope/internal/verdict"
)

// gatedFindings returns the ids that -fail-on names.
func gatedFindings(cmd *cli.Command) ([]verdict.ID, error) {
	if !cmd.IsSet("fail-on") {
		return nil, nil
	}
	return choices(cmd, "fail-on", append(verdict.IDs(), gate.AnyFinding)...)
}

func evidenceOf(r *report.Report, input string) (all []gate.Evidence) {
	if r.Recording != nil {
		e := gate.Evidence{Name: r.Recording.Path, Verdict: r.Verdict, HasTrace: r.Summary != nil, Gap: r.Gap}
		e.Gap = cmp.Or(e.Gap, r.Unseen)
		return []gate.Evidence{e}
	}
	for _, one := range r.Recordings {
		all = append(all, evidenceOf(one, input)...)
	}
	if r.Gap != "" {
		all = append(all, gate.Evidence{Name: input, Gap: r.Gap})
	}
	return all
}

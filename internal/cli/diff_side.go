package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/goscope/goscope/internal/compare"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
)

// diffSide is one recording, read for a comparison.
type diffSide struct {
	input    *compare.Input
	warnings []string
	err      error
}

func (a *app) loadSide(ctx context.Context, req diffRequest, r *recording.Recording) diffSide {
	one, warnings, err := a.reportOn(ctx, r, selection{input: r.Name}, nil, defaultAnalysis())
	if err != nil {
		return diffSide{err: fmt.Errorf("%s: %w", r.Name, err)}
	}
	warnings = slices.Concat(r.Warnings, warnings)
	// The report has read these already.
	profiles := map[profile.Type]*profile.Profile{
		profile.CPU: one.Whole.CPU, profile.Allocs: one.Whole.Allocated, profile.Heap: one.Whole.InUse,
	}
	maps.DeleteFunc(profiles, func(_ profile.Type, p *profile.Profile) bool { return p == nil })
	// The overall figures and the gates need these, whatever is listed.
	needed := []profile.Type{profile.CPU, profile.Allocs, profile.Heap, profile.Goroutine, profile.Block}
	types := slices.Concat(needed, req.opts.Types)
	slices.Sort(types)
	var side diffSide
	for _, t := range slices.Compact(types) {
		if profiles[t] != nil || side.err != nil {
			continue
		}
		p, err := a.loadProfile(ctx, r, profileRequest{typ: t})
		// Other errors are no news: a profile may well be missing, and reportOn has warned of damaged files.
		switch {
		case err == nil:
			profiles[t] = p
		case t == req.typ || ctx.Err() != nil:
			side.err = fmt.Errorf("%s: %w", r.Name, err)
		case t == profile.Wall && one.Summary != nil:
			warnings = append(warnings, "left out the wall profile: "+causeOf(err))
		}
	}
	if wall := profiles[profile.Wall]; wall != nil {
		warnings = append(warnings, wall.Warnings...)
	}
	for _, warning := range warnings {
		side.warnings = append(side.warnings, r.Name+": "+warning)
	}
	side.input = &compare.Input{
		Path: r.Name, LoneType: r.LoneType(), Findings: one.Findings, Trace: one.Summary, Digest: *one.Digest,
		Profiles: profiles,
	}
	if r.Manifest != nil {
		side.input.Manifest = *r.Manifest
	}
	return side
}

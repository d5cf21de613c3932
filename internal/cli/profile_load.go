package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace"
)

var errNoType = errors.New("no type of profile was chosen")

// loadProfile takes a profile from whichever of a recording's files serves the request.
func (a *app) loadProfile(ctx context.Context, r *recording.Recording, req profileRequest) (*profile.Profile, error) {
	req.typ = cmp.Or(req.typ, r.LoneType())
	if event, ok := req.typ.Event(); ok {
		return a.profileFromPerf(ctx, r, req, event)
	}
	inTrace := slices.Contains(profile.TraceTypes, req.typ)
	switch {
	case req.typ == "":
		return nil, errNoType
	case inTrace && (req.typ != profile.CPU || req.needsTrace()):
		return a.profileFromTrace(ctx, r, req)
	case req.needsTrace():
		return nil, fmt.Errorf("-from, -to, -group, -task and -region need a type that a trace gives: %s", join(profile.TraceTypes, ", "))
	case req.typ == profile.Calls && r.LoneType() == "":
		return profileOfCalls(r, req.measure)
	}
	p, failure := profileFromFiles(r, req)
	if p == nil && inTrace && r.HasTrace() && req.measure == "" {
		var err error
		p, err = a.profileFromTrace(ctx, r, req)
		if err != nil {
			return nil, cmp.Or(failure, err)
		}
	}
	switch {
	case p != nil && failure != nil:
		p.Warnings = append(p.Warnings, "left out "+causeOf(failure))
	case p == nil && failure == nil && r.LoneType() != "":
		return nil, fmt.Errorf("it is a profile of type %s, not %s\nLeave out -type", r.LoneType(), req.typ)
	case p == nil:
		return nil, cmp.Or(failure, fmt.Errorf("it has no %s profile\nRecord the program with 'goscope run' or 'goscope attach', and that profiler on", req.typ))
	}
	return p, nil
}

// profileFromFiles may return both a profile and an error, or neither, as recording.Profile does.
func profileFromFiles(r *recording.Recording, req profileRequest) (*profile.Profile, error) {
	kind := recording.FileKind(req.typ)
	if req.typ == profile.Allocs {
		kind = recording.KindHeap
	}
	file, failure := r.Profile(kind)
	if file != nil {
		p, err := file.Profile(req.typ, req.measure)
		if err != nil {
			return nil, err
		}
		p.Warnings = digest.CaveatsOf(file, p)
		return p, failure
	}
	if req.typ != profile.Goroutine && req.typ != profile.Leak {
		return nil, failure
	}
	full, err := r.Dump()
	if full == nil || full.Type != req.typ {
		return nil, cmp.Or(failure, err)
	}
	p := full.Profile()
	p.Warnings = full.Warnings
	return p, failure
}

func profileOfCalls(r *recording.Recording, measure string) (*profile.Profile, error) {
	sums, err := r.Calls()
	if sums == nil {
		return nil, cmp.Or(err, errors.New("it has no calls\nRecord the program with 'goscope run -calls PACKAGES'"))
	}
	p, err := sums.Profile().Profile(profile.Calls, measure)
	if err == nil {
		p.Warnings = digest.CaveatsOfCalls(sums)
	}
	return p, err
}

func (a *app) profileFromTrace(ctx context.Context, r *recording.Recording, req profileRequest) (*profile.Profile, error) {
	if req.measure != "" {
		return nil, errors.New("-measure chooses among the values of a pprof file, and this profile comes from the trace")
	}
	return readTrace(a, r, func(src trace.Source, read trace.Options) (*profile.Profile, error) {
		opts := analysis.ProfileOptions{Read: read, Window: req.window, Type: req.typ, Filter: req.filter, Runtime: req.runtime, CPUHz: r.CPUHz()}
		return analysis.Profile(ctx, src, opts)
	})
}

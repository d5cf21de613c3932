package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/analysis/compiler"
	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/analysis/profiles"
	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace"
)

// ProfileQuery chooses a profile.
type ProfileQuery struct {
	Selection
	// Type may be "" for a single profile or dump, which has its own.
	Type profile.Type
	// Measure is one of a pprof file's values, or "" for the usual one.
	Measure string
	// Runtime includes the goroutines of the runtime and the recorder.
	Runtime bool
	// NeedsLines refuses a profile whose frames have none.
	NeedsLines bool
}

// ErrNoType says that a query has no Type, and the recording has several.
var ErrNoType = errors.New("no type of profile was chosen")

// Profile adds up the profiles of all recordings, and keeps the samples that pass a filter.
// It has warnings even if it fails, since they may say why.
func (s *Session) Profile(
	ctx context.Context, q ProfileQuery, keep profile.Filter,
) (sum *profile.Profile, warnings []string, err error) {
	warnings, err = s.each(func(r *Recording) ([]string, error) {
		p, err := r.Profile(ctx, q)
		switch {
		case err != nil:
			return r.Warnings, err
		case sum == nil:
			sum = p
		default:
			err = sum.Add(p)
		}
		return slices.Concat(r.Warnings, p.Warnings), err
	})
	if err != nil || len(sum.Samples) == 0 {
		return sum, warnings, err
	}
	sum.Keep(keep)
	if len(sum.Samples) == 0 {
		return nil, warnings, errors.New("no sample passes -focus, -ignore and -label\n" +
			"Without them, the table shows the functions, and -labels the labels")
	}
	return sum, warnings, nil
}

// Profile takes a profile from whichever of the recording's files serves the query.
func (r *Recording) Profile(ctx context.Context, q ProfileQuery) (*profile.Profile, error) {
	lone := r.LoneType()
	q.Type = cmp.Or(q.Type, lone)
	if event, ok := q.Type.Event(); ok {
		return r.perfProfile(ctx, q, event)
	}
	inTrace := slices.Contains(profile.TraceTypes, q.Type)
	switch {
	case q.Type == "":
		return nil, ErrNoType
	case inTrace && (q.Type != profile.CPU || q.needsTrace()):
		return r.TraceProfile(ctx, q)
	case q.needsTrace():
		return nil, errors.New("-from, -to, -group, -task and -region need a type that a trace gives: " +
			plaintext.Join(profile.TraceTypes, ", "))
	case q.Type == profile.Calls && lone == "":
		return r.callsProfile(q.Measure)
	}
	p, failure := r.FileProfile(q)
	if p == nil && inTrace && r.HasTrace() && q.Measure == "" {
		var err error
		p, err = r.TraceProfile(ctx, q)
		if err != nil {
			return nil, cmp.Or(failure, err)
		}
	}
	switch {
	case p == nil && failure != nil:
		return nil, failure
	case p == nil && lone != "":
		return nil, fmt.Errorf("it is a profile of type %s, not %s\nLeave out -type", lone, q.Type)
	case p == nil && q.Type == profile.Retained:
		return nil, errors.New("it has no snapshot of what holds the memory\n" +
			"'goscope run' takes one of a heap of 32 MB to 1 GB, and with -profilers all,holders of any")
	case p == nil:
		return nil, fmt.Errorf("it has no %s profile\n"+
			"Record the program with 'goscope run' or 'goscope attach', and that profiler on", q.Type)
	case failure != nil:
		p.Warnings = append(p.Warnings, "left out "+plaintext.Cause(failure))
	}
	return p, nil
}

// FileProfile looks only in the pprof files, the holders and the goroutine dump. It returns no profile if they have
// none, and both a profile and an error if only some of them can be read.
func (r *Recording) FileProfile(q ProfileQuery) (*profile.Profile, error) {
	if q.Type == profile.Retained && r.LoneType() == "" {
		return r.retainedProfile(q.Measure)
	}
	kind := recording.FileKind(q.Type)
	if q.Type == profile.Allocs {
		kind = recording.KindHeap
	}
	file, failure := r.Recording.Profile(kind)
	if file != nil {
		p, err := file.Profile(q.Type, q.Measure)
		if err != nil {
			return nil, err
		}
		p.Warnings = digest.CaveatsOf(r.Recording, file, p)
		return p, failure
	}
	if q.Type != profile.Goroutine && q.Type != profile.Leak {
		return nil, failure
	}
	full, err := r.Dump()
	if full == nil || full.Type != q.Type {
		return nil, cmp.Or(failure, err)
	}
	p := full.Profile()
	p.Warnings = full.Warnings
	return p, failure
}

// TraceProfile looks only in the trace.
func (r *Recording) TraceProfile(ctx context.Context, q ProfileQuery) (*profile.Profile, error) {
	if q.Measure != "" {
		return nil, errors.New("-measure chooses among the values of a pprof file, " +
			"and this profile comes from the trace")
	}
	return ReadTrace(r, func(file *recording.File, read trace.Options) (*profile.Profile, error) {
		return analysis.Profile(ctx, file, r.index.Load(), profiles.Options{
			Read: read, CPUHz: r.CPUHz(), Type: q.Type, Window: q.Window, Filter: q.Filter, Runtime: q.Runtime,
		})
	})
}

func (r *Recording) callsProfile(measure string) (*profile.Profile, error) {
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

func (r *Recording) retainedProfile(measure string) (*profile.Profile, error) {
	snapshot, err := r.Holders()
	if snapshot == nil {
		return nil, err
	}
	p, err := snapshot.Profile().Profile(profile.Retained, measure)
	if err == nil {
		p.Warnings = snapshot.Caveats()
	}
	return p, err
}

// Source lists the code of some functions of a profile, with the compiler's notes if those are asked for.
// A package is compiled once for all questions, and so a failure stays, even that of a context which has ended.
func (r *Recording) Source(
	ctx context.Context, t profile.Type, functions []profile.Function, notes bool,
) (listings []compiler.Listing, warnings []string) {
	r.compiling.Lock()
	defer r.compiling.Unlock()
	for _, f := range functions {
		listings = append(listings, r.compiler.List(ctx, t, f, notes))
	}
	if r.compiler.Failure != nil {
		warnings = []string{r.compiler.Failure.Error()}
	}
	return listings, warnings
}

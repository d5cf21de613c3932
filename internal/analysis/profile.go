package analysis

import (
	"context"
	"errors"

	"github.com/goscope/goscope/internal/analysis/filter"
	"github.com/goscope/goscope/internal/analysis/profiles"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/trace"
)

// Profile makes a profile of any type from a trace. The index may be nil.
func Profile(ctx context.Context, src trace.Source, index *Index, opts profiles.Options) (*profile.Profile, error) {
	if index != nil {
		opts.Read.Index, opts.Whole = index.Trace, index.grouper
	}
	if opts.Type != profile.Critical {
		return profiles.Make(ctx, src, opts)
	}
	if opts.Filter != (filter.Names{}) {
		return nil, errors.New("the critical path crosses groups, tasks and regions, so it cannot be cut to one\n" +
			"Try 'goscope report -task NAME' or '-task-id N'")
	}
	s, err := Summarize(ctx, src, Options{
		Read: opts.Read, Window: opts.Window, Top: 1, CPUHz: opts.CPUHz, Index: index,
	})
	if err != nil {
		return nil, err
	}
	if s.Path == nil {
		return nil, errors.New(s.Warnings[len(s.Warnings)-1])
	}
	p := s.Path.Profile()
	p.Warnings = s.Warnings
	return p, nil
}

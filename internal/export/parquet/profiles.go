package parquet

import (
	"context"
	"strings"

	"github.com/goscope/goscope/internal/export"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/model"
	"github.com/goscope/goscope/internal/session"
)

// writeProfiles writes one profile of each type. The trace's CPU samples are
// the same as those of the pprof file, so they only stand in where that is missing.
func writeProfiles(
	ctx context.Context, rows *writer[profileRow], stacks *stackTable, s *export.Source, summary *model.Report,
) error {
	if rows == nil {
		return nil
	}
	types := []profile.Type{
		profile.CPU, profile.Heap, profile.Allocs, profile.Block, profile.Mutex, profile.Goroutine, profile.Leak,
		profile.Retained,
	}
	// An unnamed block profile would pass for a mutex one too.
	if lone := s.LoneType(); lone == profile.Block || lone == profile.Other {
		types = []profile.Type{lone}
	}
	for _, t := range types {
		q, source := session.ProfileQuery{Type: t}, "file"
		p, _ := s.FileProfile(q) // the report warns of a damaged file
		if t == profile.CPU && (p == nil || len(p.Samples) == 0) && summary.Summary != nil && summary.CPU != nil {
			var err error
			p, err = s.TraceProfile(ctx, q)
			if err != nil {
				return err
			}
			source = "trace"
		}
		if p == nil {
			continue
		}
		row := profileRow{Type: string(t), Source: source, Unit: p.Measure.Unit, Window: int64(p.Duration)}
		if t == profile.Heap && !p.InUseIsDifference() {
			row.Window = 0 // memory in use is a snapshot, also in a file that has a window
		}
		for _, sample := range p.Samples {
			row.Stack = stacks.of(sample.Stack)
			row.Value = sample.Value
			row.Events = sample.Count
			row.Labels = map[string]string{}
			for key, values := range sample.Labels {
				row.Labels[key] = strings.Join(values, ",")
			}
			rows.add(row)
		}
	}
	return nil
}

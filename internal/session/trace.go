package session

import (
	"context"

	"github.com/goscope/goscope/internal/analysis/request"
	"github.com/goscope/goscope/internal/analysis/timeline"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/model"
)

// ReadTrace opens a recording's trace for one pass, and shows its progress.
func ReadTrace[T any](r *Recording, read func(*recording.File, trace.Options) (*T, error)) (*T, error) {
	file, err := r.OpenTrace()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	update, done := r.session.progress.Reading(file.Size())
	defer done()
	return read(file, r.TraceOptions(update))
}

// Timeline builds the index of the trace, which the caller must close. Meanwhile it tells what share has been read.
func (r *Recording) Timeline(ctx context.Context, tell func(share float64)) (*timeline.Index, error) {
	return ReadTrace(r, func(file *recording.File, opts trace.Options) (*timeline.Index, error) {
		size := float64(max(1, file.Size()))
		opts.Progress = func(offset int64) { tell(min(1, float64(offset)/size)) }
		return timeline.Build(ctx, file, opts, trace.Window{})
	})
}

// PartAt returns a window at a time, whose timeline is quick to build.
// It is the zero Window if the trace is small, or no report has kept an index.
func (r *Recording) PartAt(at trace.Time) trace.Window {
	const bytes = 16 << 20
	if index := r.index.Load(); index != nil {
		return index.Trace.From(at, bytes)
	}
	return trace.Window{}
}

// TimelineOf is Timeline for a window from PartAt.
func (r *Recording) TimelineOf(ctx context.Context, part trace.Window) (*timeline.Index, error) {
	return ReadTrace(r, func(file *recording.File, opts trace.Options) (*timeline.Index, error) {
		opts.Index = r.index.Load().Trace
		return timeline.Build(ctx, file, opts, part)
	})
}

// Request follows one request through recordings of any sessions, and keeps that many of its path's longest steps.
func Request(ctx context.Context, recordings []*Recording, id request.ID, steps int) (*model.Request, error) {
	var files []*recording.Recording
	for _, r := range recordings {
		files = append(files, r.Recording)
	}
	opts := request.Options{Steps: steps, Progress: recordings[0].session.progress.Reading}
	found, err := request.Find(ctx, files, id, opts)
	if err != nil {
		return nil, err
	}
	return &model.Request{Schema: model.Schema, Warnings: found.Warnings, Request: found}, nil
}

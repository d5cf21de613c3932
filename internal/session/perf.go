package session

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/analysis/filter"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/perf"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace"
)

func (r *Recording) addPerf(ctx context.Context, d *digest.Digest, q ReportQuery) {
	data, err := r.readPerf(ctx, q.Selection)
	switch {
	case err != nil && q.hasWindow():
		d.Failures = append(d.Failures, fmt.Errorf("perf: %w", err))
	case err != nil:
		d.Failures = append(d.Failures, err)
	case data != nil:
		d.AddPerf(r.Recording, data, digest.Options{Top: q.Top, TraceOnly: q.hasWindow()})
	}
}

func (r *Recording) perfProfile(ctx context.Context, q ProfileQuery, event string) (*profile.Profile, error) {
	switch {
	case !r.HasPerf():
		return nil, errors.New("it has no samples of Linux perf\nRecord the program with 'goscope run -perf'")
	case q.Filter != filter.Names{}:
		return nil, errors.New("perf knows threads, and no goroutines, tasks or regions\nUse -focus or -label")
	case q.Measure != "":
		return nil, errors.New("-measure chooses among the values of a pprof file\nChoose among perf's with -event")
	case q.NeedsLines:
		return nil, errors.New("perf's samples have functions and no lines\nUse -peek, or -type cpu")
	}
	data, err := r.readPerf(ctx, q.Selection)
	if err != nil {
		return nil, err
	}
	e, err := data.Event(event)
	if err != nil {
		return nil, err
	}
	p := data.Profile(e)
	p.Warnings = slices.Concat(data.Warnings, digest.CaveatsOfPerf(data, e, p))
	return p, nil
}

// readPerf takes a window on the trace's clock. It returns neither result if there is no perf recording.
func (r *Recording) readPerf(ctx context.Context, s Selection) (*perf.Data, error) {
	if !s.hasWindow() || !r.HasPerf() {
		return r.Perf(ctx, perf.Window{})
	}
	if !r.HasTrace() {
		return nil, cannotCut("there is no execution trace to measure from")
	}
	info, err := ReadTrace(r, func(file *recording.File, opts trace.Options) (*trace.Info, error) {
		return trace.Read(ctx, file, opts, func() []trace.Consumer { return nil })
	})
	w := s.Window
	switch {
	case err != nil:
		return nil, err
	case info.Start.IsZero():
		return nil, cannotCut("a trace from before Go 1.25 does not tell its clock")
	case w.From >= info.Duration:
		return nil, fmt.Errorf("the window begins at %v, and the trace lasts only %s",
			w.From, units.Duration(info.Duration))
	case w.To == 0 || w.To > info.Duration:
		w.To = info.Duration
	}
	data, err := r.Perf(ctx, perf.Window{From: info.Monotonic + w.From, To: info.Monotonic + w.To})
	switch {
	case err != nil || len(data.Events) == 0:
	case !data.Monotonic:
		return nil, cannotCut("nothing says that they are on the monotonic clock")
	case data.Last < info.Monotonic || data.First > info.Monotonic+info.Duration:
		return nil, cannotCut("none is from the time of the trace")
	}
	return data, err
}

func cannotCut(why string) error {
	return fmt.Errorf("-from and -to cannot cut perf's samples: %s\n"+
		"Record with 'goscope run -perf', or cut them with 'perf script --time'", why)
}

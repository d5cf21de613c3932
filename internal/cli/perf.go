package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/capture/perfrecord"
	"github.com/goscope/goscope/internal/format/perf"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace"
)

var perfValueFlags = []string{"perf-events", "perf-rate"}

func perfFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: "perf", Usage: "also record with Linux perf, which sees the kernel, C code and every thread"},
		&listFlag{Name: "perf-events", Value: "cpu-clock", Usage: "have perf sample this `LIST` of events from 'perf list'"},
		// The odd rate keeps out of step with Go's profiler and with timers.
		&cli.IntFlag{Name: "perf-rate", Value: 499, Usage: "have perf take `N` samples a second of each event"},
	}
}

func perfOptionsOf(cmd *cli.Command) (perfrecord.Options, error) {
	opts := perfrecord.Options{Events: strings.TrimSpace(cmd.String("perf-events")), Hz: cmd.Int("perf-rate")}
	implied := !cmd.IsSet("perf") && slices.ContainsFunc(perfValueFlags, cmd.IsSet)
	switch {
	case !cmd.Bool("perf") && !implied:
		return perfrecord.Options{}, nil
	case opts.Events == "":
		return opts, errors.New("-perf-events needs an event, such as cpu-clock")
	case opts.Hz < 1 || opts.Hz > 100_000:
		return opts, errors.New("-perf-rate must be from 1 to 100000")
	}
	return opts, nil
}

func (a *app) addPerf(ctx context.Context, d *digest.Digest, r *recording.Recording, window analysis.Window, top int) {
	if data, err := a.readPerf(ctx, r, window); err != nil {
		if window != (analysis.Window{}) {
			err = fmt.Errorf("perf: %w", err)
		}
		d.Failures = append(d.Failures, err)
	} else if data != nil {
		d.AddPerf(r, data, digest.Options{Top: top, TraceOnly: window != analysis.Window{}})
	}
}

func (a *app) profileFromPerf(ctx context.Context, r *recording.Recording, req profileRequest, event string) (*profile.Profile, error) {
	switch {
	case !r.HasPerf():
		return nil, errors.New("it has no samples of Linux perf\nRecord the program with 'goscope run -perf'")
	case req.filter != analysis.Filter{}:
		return nil, errors.New("perf knows threads, and no goroutines, tasks or regions\nUse -focus or -label")
	case req.measure != "":
		return nil, errors.New("-measure chooses among the values of a pprof file\nChoose among perf's with -event")
	case req.source != nil:
		return nil, errors.New("perf's samples have functions and no lines\nUse -peek, or -type cpu")
	}
	data, err := a.readPerf(ctx, r, req.window)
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
func (a *app) readPerf(ctx context.Context, r *recording.Recording, w analysis.Window) (*perf.Data, error) {
	if w == (analysis.Window{}) || !r.HasPerf() {
		return r.Perf(ctx, perf.Window{})
	}
	refuse := func(why string) (*perf.Data, error) {
		return nil, fmt.Errorf("-from and -to cannot cut perf's samples: %s\nRecord with 'goscope run -perf', or cut them with 'perf script --time'", why)
	}
	if !r.HasTrace() {
		return refuse("there is no execution trace to measure from")
	}
	info, err := readTrace(a, r, func(src trace.Source, opts trace.Options) (*trace.Info, error) {
		return trace.Read(ctx, src, opts, func() []trace.Consumer { return nil })
	})
	switch {
	case err != nil:
		return nil, err
	case info.Start.IsZero():
		return refuse("a trace from before Go 1.25 does not tell its clock")
	case w.From >= info.Duration:
		return nil, fmt.Errorf("the window begins at %v, and the trace lasts only %s", w.From, units.Duration(info.Duration))
	case w.To == 0 || w.To > info.Duration:
		w.To = info.Duration
	}
	data, err := r.Perf(ctx, perf.Window{From: info.Monotonic + w.From, To: info.Monotonic + w.To})
	switch {
	case err != nil || len(data.Events) == 0:
	case !data.Monotonic:
		return refuse("nothing says that they are on the monotonic clock")
	case data.Last < info.Monotonic || data.First > info.Monotonic+info.Duration:
		return refuse("none is from the time of the trace")
	}
	return data, err
}

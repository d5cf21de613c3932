package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/analysis/compiler"
	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/report"
	"github.com/goscope/goscope/internal/verdict"
)

func (a *app) summarize(ctx context.Context, s selection, compileFor time.Duration, opts analysis.Options) (*report.Report, error) {
	var notes *compiler.Compiler
	if compileFor > 0 {
		notes = &compiler.Compiler{Limit: compileFor}
	}
	var reports []*report.Report
	leftOut := false
	many, warnings, err := a.eachRecording(s.input, func(r *recording.Recording) ([]string, error) {
		one, found, err := a.reportOn(ctx, r, s, notes, opts)
		if err == nil {
			one.Warnings = append(append([]string{}, r.Warnings...), found...)
			reports = append(reports, one)
		}
		leftOut = leftOut || err != nil
		return found, err
	})
	switch {
	case err != nil:
		return nil, err
	case many:
		all := &report.Report{Schema: report.Schema, Warnings: append([]string{}, warnings...), Recordings: reports}
		if leftOut {
			all.Gap = "a recording was left out\nSee the warnings"
		}
		return all, nil
	}
	return reports[0], nil
}

// reportOn fails only if no file of the recording can be read, or the trace is needed and cannot.
func (a *app) reportOn(ctx context.Context, r *recording.Recording, s selection,
	notes *compiler.Compiler, opts analysis.Options) (*report.Report, []string, error) {
	one := &report.Report{Schema: report.Schema, Recording: &report.Recording{Path: r.Name}}
	if m := r.Manifest; m != nil {
		one.Recording = &report.Recording{Path: r.Name, Service: m.Service, GoVersion: m.GoVersion, Trigger: m.Trigger, CPUTime: m.CPUTime}
		one.Recording.Duration = m.Length()
	}
	var warnings []string
	var traceErr error
	if needed := s.needsTrace() || opts.Goroutine != 0 || opts.Task != trace.NoTask; needed || r.HasTrace() {
		one.Summary, traceErr = readTrace(a, r, func(src trace.Source, read trace.Options) (*analysis.Summary, error) {
			opts.Read, opts.CPUHz, opts.Modules = read, r.CPUHz(), r.Modules()
			return analysis.Summarize(ctx, src, opts)
		})
		switch {
		case traceErr == nil:
			warnings = one.Summary.Warnings
			reachesEnd := s.window.To == 0 || one.Trace.To < s.window.To
			one.Trace.Partial = one.Trace.Cut || reachesEnd && r.Manifest != nil && r.Manifest.Outlasts(one.Trace.To)
			// In the other cases, the reader or the recorder has warned.
			if one.Trace.Partial && !one.Trace.Cut && r.Manifest.TraceFlushed {
				warnings = append(warnings, one.Shortfall())
			}
		case needed || ctx.Err() != nil:
			return nil, nil, traceErr
		default:
			warnings = []string{"left out " + causeOf(fmt.Errorf("%s: %w", recording.TraceFile, traceErr))}
		}
	}
	windowed := s.window != (analysis.Window{})
	one.Digest = digest.Of(ctx, r, one.Summary, digest.Options{Top: opts.Top, Compiler: notes, TraceOnly: windowed})
	a.addPerf(ctx, one.Digest, r, s.window, opts.Top)
	if one.Summary == nil && one.Empty() {
		return nil, nil, cmp.Or(traceErr, cmp.Or(one.Failures...), errNothingRecorded)
	}
	for _, failure := range one.Failures {
		warnings = append(warnings, "left out "+causeOf(failure))
	}
	if windowed && r.HasMoreThanTrace() {
		warnings = append(warnings, "profiles and metrics are left out, since -from and -to cannot cut them")
	}
	name := s.input
	if _, err := os.Stat(r.Name); err == nil { // as for one of a folder's recordings, but not of a zip's
		name = r.Name
	}
	in := verdict.Input{Trace: one.Summary, Digest: one.Digest, Manifest: r.Manifest, Windowed: windowed, Name: shellWord(name)}
	one.Verdict = verdict.Of(in)
	one.Gap = gapIn(one, r, traceErr)
	if r.Manifest != nil {
		one.Unseen = r.Manifest.Exit.Unseen(s.window.To != 0)
	}
	return one, slices.Concat(warnings, one.Digest.Warnings), nil
}

// gapIn says why a report may have missed findings, or returns "".
func gapIn(one *report.Report, r *recording.Recording, traceErr error) string {
	switch {
	case one.Summary != nil && one.Trace.Partial:
		return one.Shortfall()
	case r.Manifest != nil && r.Manifest.Unfinished():
		return "the recording was never finished"
	case r.Manifest != nil && r.Manifest.Execed() && one.Summary == nil:
		return "the recording ends " + recording.ExecWarning
	case one.Incomplete:
		return "some of it is missing\nSee the warnings"
	case traceErr != nil || len(one.Failures) > 0 || one.Summary != nil && one.Path == nil:
		return "some of it could not be analysed\nSee the warnings"
	}
	return ""
}

var errNothingRecorded = errors.New("the recording has no " + recording.TraceFile + ", and no profile or metrics\nRecord the program again")

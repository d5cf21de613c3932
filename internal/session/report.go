package session

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/analysis/compiler"
	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/analysis/gc"
	"github.com/goscope/goscope/internal/analysis/source"
	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/model"
	"github.com/goscope/goscope/internal/verdict"
)

// ReportQuery chooses what a report covers. Begin with DefaultReport.
type ReportQuery struct {
	Selection
	// Goroutine, if not 0, is the only one to list.
	Goroutine uint64
	// Task, if set, is the task whose critical path the report has, instead of the program's.
	Task trace.TaskID
	// PathGoroutines asks which goroutines that path goes through.
	PathGoroutines bool
	// Top is how many instances of each thing to list: at least 1.
	Top int
	// RankBy are the states by whose time groups and goroutines are ranked.
	RankBy trace.StateSet
	// MMU lists those of MMUCosts that count against the program.
	MMU []string
	// Indexes keeps an index, with which later questions about a window or a task read only that part of the trace.
	Indexes bool
	// NotesWithin is how long to wait for the compiler: compiler.Asked, compiler.Unasked, or compiler.Off.
	NotesWithin time.Duration
}

// MMUCosts are what the minimum mutator utilization can count.
var MMUCosts = []string{gc.MMUPauses, gc.MMUBackground, gc.MMUAssist, gc.MMUSweep}

// DefaultTop is how many of each thing fit on a screen.
const DefaultTop = 5

// DefaultReport asks about the whole recording.
func DefaultReport() ReportQuery {
	return ReportQuery{
		Top:    DefaultTop,
		RankBy: trace.StatesWhere(trace.State.Executing),
		MMU:    []string{gc.MMUPauses, gc.MMUBackground, gc.MMUAssist},
	}
}

// Report reports on every recording. It has warnings even if it fails, since they may say why.
func (s *Session) Report(ctx context.Context, q ReportQuery) (_ *model.Reports, warnings []string, err error) {
	all := &model.Reports{Schema: model.Schema, Single: len(s.Recordings) == 1}
	notes := compiler.New(q.NotesWithin, s.progress)
	warnings, err = s.each(func(r *Recording) ([]string, error) {
		one, err := r.report(ctx, q, notes)
		if err != nil {
			all.Gap = "a recording was left out\nSee the warnings"
			return r.Warnings, err
		}
		all.Recordings = append(all.Recordings, one)
		return one.Warnings, nil
	})
	if err != nil {
		return nil, warnings, err
	}
	all.Warnings = append([]string{}, warnings...)
	return all, warnings, nil
}

// Report fails only if no file of the recording can be read, or the trace is needed and cannot.
func (r *Recording) Report(ctx context.Context, q ReportQuery) (*model.Report, error) {
	return r.report(ctx, q, compiler.New(q.NotesWithin, r.session.progress))
}

var errNothingRecorded = errors.New(
	"the recording has no " + recording.TraceFile + ", and no profile or metrics\nRecord the program again")

func (r *Recording) report(ctx context.Context, q ReportQuery, notes *compiler.Compiler) (*model.Report, error) {
	one := &model.Report{Schema: model.Schema, Warnings: append([]string{}, r.Warnings...), Recording: r.describe()}
	needsTrace := q.needsTrace() || q.Goroutine != 0 || q.Task != trace.NoTask
	var traceErr error
	if needsTrace || r.HasTrace() {
		traceErr = r.addSummary(ctx, one, q)
	}
	if traceErr != nil {
		if needsTrace || ctx.Err() != nil {
			return nil, traceErr
		}
		one.Damaged = append(one.Damaged, "left out "+recording.TraceFile+": "+plaintext.Cause(traceErr))
	}

	one.Digest = digest.Of(ctx, r.Recording, one.Summary, notes, digest.Options{Top: q.Top, TraceOnly: q.hasWindow()})
	r.addPerf(ctx, one.Digest, q)
	if one.Summary == nil && one.Empty() {
		return nil, cmp.Or(traceErr, cmp.Or(one.Failures...), errNothingRecorded)
	}
	for _, failure := range one.Failures {
		one.Damaged = append(one.Damaged, "left out "+plaintext.Cause(failure))
	}
	one.Warnings = append(one.Warnings, one.Damaged...)
	if q.hasWindow() && r.HasMoreThanTrace() {
		one.Warnings = append(one.Warnings, "profiles and metrics are left out, since -from and -to cannot cut them")
	}
	one.Warnings = append(one.Warnings, one.Digest.Warnings...)

	one.Verdict = verdict.Of(verdict.Input{
		Trace: one.Summary, Digest: one.Digest, Manifest: r.Manifest, Windowed: q.hasWindow(), Name: r.commandName(),
		Source: source.Finder{Built: r.Built()},
	})
	one.Gap = r.gapIn(one, traceErr)
	if r.Manifest != nil {
		one.Unseen = r.Manifest.Exit.Unseen(q.Window.To != 0)
	}
	return one, nil
}

func (r *Recording) describe() model.Recording {
	m := cmp.Or(r.Manifest, new(recording.Manifest))
	return model.Recording{
		Path: r.Name, Service: m.Service, GoVersion: m.GoVersion, Trigger: m.Trigger,
		Duration: m.Length(), CPUTime: m.CPUTime, Benchmarks: m.Benchmarks,
		IsTest: m.IsTest(), Exit: m.Exit,
	}
}

func (r *Recording) optionsFor(q ReportQuery, read trace.Options) analysis.Options {
	return analysis.Options{
		Read: read, CPUHz: r.CPUHz(), Modules: r.Modules(), Indexes: q.Indexes, Index: r.index.Load(),
		Window: q.Window, Filter: q.Filter, Goroutine: q.Goroutine, Task: q.Task, PathGoroutines: q.PathGoroutines,
		Top: q.Top, RankBy: q.RankBy, MMU: q.MMU,
	}
}

// TaskPath returns just the path of a report with a Task.
func (r *Recording) TaskPath(ctx context.Context, q ReportQuery) (*critical.Path, error) {
	return ReadTrace(r, func(file *recording.File, read trace.Options) (*critical.Path, error) {
		return analysis.TaskPath(ctx, file, r.optionsFor(q, read))
	})
}

func (r *Recording) addSummary(ctx context.Context, one *model.Report, q ReportQuery) (err error) {
	one.Summary, err = ReadTrace(r, func(file *recording.File, read trace.Options) (*analysis.Summary, error) {
		return analysis.Summarize(ctx, file, r.optionsFor(q, read))
	})
	if err != nil {
		return err
	}
	r.index.CompareAndSwap(nil, one.Index)
	one.Warnings = append(one.Warnings, one.Summary.Warnings...)
	reachesEnd := q.Window.To == 0 || one.Trace.To < q.Window.To
	one.Trace.Partial = one.Trace.Cut || reachesEnd && r.Manifest != nil && r.Manifest.Outlasts(one.Trace.To)
	// In the other cases, the reader or the recorder has warned.
	if one.Trace.Partial && !one.Trace.Cut && r.Manifest.TraceFlushed {
		one.Warnings = append(one.Warnings, one.Shortfall())
	}
	return nil
}

// gapIn says why a report may have missed findings, or returns "".
func (r *Recording) gapIn(one *model.Report, traceErr error) string {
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

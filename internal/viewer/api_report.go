package viewer

import (
	"cmp"
	"context"
	"strings"

	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/format/metrics"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/model"
	"github.com/goscope/goscope/internal/session"
)

// windowOf refuses a window that the trace does not reach.
func (one *subject) windowOf(q *query) trace.Window {
	w := q.window()
	whole, err := one.whole()
	if err == nil && w != (trace.Window{}) && (whole.Summary == nil || w.From >= whole.Trace.Duration) {
		q.failf("from and to must lie in an execution trace")
	}
	return w
}

// reportChoice is what the page can vary in a report. Its zero value is the whole of one.
type reportChoice struct {
	window     trace.Window
	task       trace.TaskID
	mmu        string // with commas, or "" for the default
	goroutines bool
}

func (c reportChoice) query() session.ReportQuery {
	q := session.DefaultReport()
	q.Top, q.Window, q.Task, q.PathGoroutines = pageTop, c.window, c.task, c.goroutines
	if c.mmu != "" {
		q.MMU = strings.Split(c.mmu, ",")
	}
	return q
}

// pageTop is how many of each thing the page lists.
const pageTop = 20

type reportKey struct {
	*subject
	reportChoice
}

// PageReport adds what the timeline highlights.
type PageReport struct {
	model.Report
	Goroutines *critical.Goroutines `json:"goroutines,omitempty"`
}

func (s *Server) report(ctx context.Context, one *subject, q *query) (*PageReport, error) {
	choice := reportChoice{
		window: one.windowOf(q), task: trace.TaskID(q.number("task", 0, maxID)),
		mmu: q.Get("mmu"), goroutines: q.number("goroutines", 0, 1) == 1,
	}
	for _, cost := range q.list("mmu") {
		oneOf(q, "mmu", cost, session.MMUCosts...)
	}
	if q.err != nil {
		return nil, q.err
	}
	if choice == (reportChoice{}) {
		return forPage(one.whole())
	}
	return cached(ctx, s.answers, reportKey{one, choice}, func() (*PageReport, error) {
		r, err := forPage(one.report(ctx, choice))
		if err == nil && r.Summary != nil && r.Path != nil {
			r.Signals = nil // they can be large, and the findings are made
			r.Goroutines = &r.Path.Goroutines
		}
		return r, err
	})
}

// report takes all but the path from the whole report, if only that differs.
func (one *subject) report(ctx context.Context, choice reportChoice) (*model.Report, error) {
	whole, err := one.whole()
	onlyPath := choice.task != trace.NoTask && choice.window == trace.Window{} && choice.mmu == ""
	if err != nil || !onlyPath || whole.Summary == nil {
		return one.Report(ctx, choice.query())
	}
	r := *whole
	r.Summary = new(*whole.Summary)
	r.Path, err = one.TaskPath(ctx, choice.query())
	return &r, err
}

func forPage(r *model.Report, err error) (*PageReport, error) {
	if err != nil {
		return nil, err
	}
	return &PageReport{Report: *r}, nil
}

func (s *Server) metrics(_ context.Context, one *subject, q *query) ([]metrics.Line, error) {
	whole, err := one.whole()
	if q.err != nil || err != nil {
		return nil, cmp.Or(q.err, err)
	}
	if whole.Metrics == nil {
		return []metrics.Line{}, nil
	}
	return whole.Metrics.Lines(), nil
}

package viewer

import (
	"context"
	"strings"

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
	mmu        string // with commas, or "" for the default
	goroutines bool
}

func (c reportChoice) query() session.ReportQuery {
	q := session.DefaultReport()
	q.Top, q.Window, q.PathGoroutines = pageTop, c.window, c.goroutines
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

func (s *Server) report(ctx context.Context, one *subject, q *query) (*model.Report, error) {
	choice := reportChoice{window: one.windowOf(q), mmu: q.Get("mmu")}
	for _, cost := range q.list("mmu") {
		oneOf(q, "mmu", cost, session.MMUCosts...)
	}
	if q.err != nil {
		return nil, q.err
	}
	if choice == (reportChoice{}) {
		return one.whole()
	}
	return s.chosenReport(ctx, one, choice)
}

func (s *Server) chosenReport(ctx context.Context, one *subject, choice reportChoice) (*model.Report, error) {
	return cached(ctx, s.answers, reportKey{one, choice}, func() (*model.Report, error) {
		r, err := one.Report(ctx, choice.query())
		if err == nil && r.Summary != nil {
			r.Signals = nil // they can be large, and the findings are made
		}
		return r, err
	})
}

// metrics gives the times on the trace's clock, which in a flight recording starts much later.
func (s *Server) metrics(_ context.Context, one *subject, _ *query) ([]metrics.Line, error) {
	whole, err := one.whole()
	if err != nil || whole.Metrics == nil {
		return []metrics.Line{}, err
	}
	if whole.Summary == nil || whole.Trace.Start.IsZero() {
		return whole.Metrics.Lines(whole.Metrics.Start), nil
	}
	return whole.Metrics.Lines(whole.Trace.Start), nil
}

// TestStretch is a time in which a test was under way. One that is complete has a task.
type TestStretch struct {
	Start trace.Time   `json:"start_ns"`
	End   trace.Time   `json:"end_ns"`
	Task  trace.TaskID `json:"task,omitempty"`
}

// tests gives the stretches of each test, by its name.
func (s *Server) tests(_ context.Context, one *subject, _ *query) (map[string][]TestStretch, error) {
	byName := map[string][]TestStretch{}
	whole, err := one.whole()
	if err != nil || whole.Summary == nil {
		return byName, err
	}
	for _, test := range whole.Tasks {
		for _, stretch := range test.Stretches {
			if !stretch.Complete {
				stretch.Task = trace.NoTask
			}
			byName[test.Name] = append(byName[test.Name], TestStretch{stretch.From, stretch.To, stretch.Task})
		}
	}
	return byName, nil
}

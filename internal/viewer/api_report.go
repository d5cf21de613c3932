package viewer

import (
	"cmp"
	"context"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/format/metrics"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/report"
)

// About says what there is to show.
type About struct {
	Recordings []string       `json:"recordings"`
	Older      string         `json:"older,omitempty"`
	Profiles   []profile.Type `json:"profiles"`
	TraceTypes []profile.Type `json:"trace_types"`
}

func (s *Server) about(_ context.Context, one *subject, q *query) (any, error) {
	about := &About{Profiles: []profile.Type{}, TraceTypes: profile.TraceTypes}
	for _, other := range s.subjects {
		about.Recordings = append(about.Recordings, other.Name)
	}
	if one.Older != nil {
		about.Older = one.Older.Name
	}
	if whole, err := one.whole(); err == nil { // the report tells the error
		about.Profiles = profileTypes(whole, one.LoneType())
		about.addPerf(whole)
	}
	return about, q.err
}

// windowOf refuses a window that the trace does not reach.
func (one *subject) windowOf(q *query) analysis.Window {
	w := q.window()
	if whole, err := one.whole(); err == nil && w != (analysis.Window{}) && (whole.Summary == nil || w.From >= whole.Trace.Duration) {
		q.failf("from and to must lie in an execution trace")
	}
	return w
}

type reportKey struct {
	*subject
	ReportRequest
}

// reportWithTrail adds what the timeline highlights.
type reportWithTrail struct {
	*report.Report
	Trail *analysis.Trail `json:"trail,omitempty"`
}

func (s *Server) report(ctx context.Context, one *subject, q *query) (any, error) {
	request := ReportRequest{Window: one.windowOf(q), Task: trace.TaskID(q.number("task", 0, maxID)), MMU: q.Get("mmu"), Trail: q.number("trail", 0, 1) == 1}
	for _, cost := range q.list("mmu") {
		oneOf(q, "mmu", cost, analysis.MMUPauses, analysis.MMUBackground, analysis.MMUAssist, analysis.MMUSweep)
	}
	if q.err != nil {
		return nil, q.err
	}
	if request == (ReportRequest{}) {
		return one.whole()
	}
	return cached(ctx, s.answers, reportKey{one, request}, func() (*reportWithTrail, error) {
		r, err := s.analyses.Report(ctx, one.Recording, request)
		if err != nil || r.Summary == nil || r.Path == nil {
			return &reportWithTrail{Report: r}, err
		}
		r.Signals = nil // they can be large, and the findings are made
		return &reportWithTrail{r, r.Path.Trail}, nil
	})
}

func (s *Server) metrics(_ context.Context, one *subject, q *query) (any, error) {
	whole, err := one.whole()
	if q.err != nil || err != nil {
		return nil, cmp.Or(q.err, err)
	}
	if whole.Metrics == nil {
		return []metrics.Line{}, nil
	}
	return whole.Metrics.Lines(), nil
}

// Package viewer serves the page that shows a recording, and the API behind it.
// That API is the page's own, and may change with it.
package viewer

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"sync"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/analysis/compiler"
	"github.com/goscope/goscope/internal/analysis/timeline"
	"github.com/goscope/goscope/internal/report"
)

//go:embed page
var page embed.FS

// Server shows some recordings.
type Server struct {
	analyses Analyses
	subjects []*subject
	answers  *cache

	ctx      context.Context // ends with Close
	stop     context.CancelFunc
	building sync.WaitGroup
}

type subject struct {
	Subject
	whole func() (*report.Report, error)
	index func() *indexing

	keptCalls func() (*keptCalls, error)

	compiling sync.Mutex
	compiler  compiler.Compiler
}

// New analyses the first recording, so that the overview is ready. The caller must close the server.
func New(ctx context.Context, analyses Analyses, subjects []Subject) (*Server, error) {
	s := &Server{analyses: analyses, answers: newCache()}
	s.ctx, s.stop = context.WithCancel(ctx)
	for _, given := range subjects {
		one := &subject{Subject: given}
		one.compiler.Source.Built = given.Built()
		one.whole = sync.OnceValues(func() (*report.Report, error) { return analyses.Report(s.ctx, one.Recording, ReportRequest{}) })
		one.index = sync.OnceValue(func() *indexing { return s.beginIndex(one) })
		one.keptCalls = sync.OnceValues(one.readKeptCalls)
		s.subjects = append(s.subjects, one)
	}
	if _, err := s.subjects[0].whole(); err != nil && len(subjects) == 1 {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close stops all work, and removes the temporary files. No request may be under way.
func (s *Server) Close() {
	s.stop()
	s.building.Wait()
}

// Handler begins to index the first trace.
func (s *Server) Handler(guard *Guard) http.Handler {
	if first := s.subjects[0]; first.HasTrace() {
		first.index()
	}
	files, _ := fs.Sub(page, "page") // the name is valid
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	for name, answer := range s.routes() {
		mux.HandleFunc("GET /api/"+name, func(w http.ResponseWriter, r *http.Request) {
			q := parseQuery(r.URL.RawQuery)
			value, err := answer(r.Context(), s.subjects[q.number("rec", 0, int64(len(s.subjects)-1))], q)
			if err != nil {
				http.Error(w, err.Error(), statusOf(err))
				return
			}
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(value) // fails when the browser has moved on
		})
	}
	return guard.Protect(mux)
}

type route func(context.Context, *subject, *query) (any, error)

func (s *Server) routes() map[string]route {
	return map[string]route{
		"about": s.about, "report": s.report, "metrics": s.metrics, "flame": s.flame, "source": s.source,
		"timeline": s.timeline, "rows": s.rows, "items": s.items, "span": s.span, "example": s.example, "call-depths": s.callDepths,
		"request": s.request,
	}
}

func statusOf(err error) int {
	_, isBad := errors.AsType[badRequest](err)
	_, noMatch := errors.AsType[*analysis.NoMatchError](err)
	switch {
	case isBad:
		return http.StatusBadRequest
	case noMatch || errors.Is(err, timeline.ErrNotFound):
		return http.StatusNotFound
	}
	return http.StatusUnprocessableEntity // the recording cannot give what was asked
}

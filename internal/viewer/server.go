// Package viewer serves the page that shows a recording, and the API behind it.
// That API is the page's own, and may change with it.
package viewer

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"reflect"
	"sync"

	"github.com/goscope/goscope/internal/analysis/timeline"
	"github.com/goscope/goscope/internal/compare"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/model"
	"github.com/goscope/goscope/internal/session"
)

//go:embed page
var page embed.FS

// Server shows some recordings.
type Server struct {
	subjects []*subject
	// older has what a recording's flame graphs are compared with, if anything.
	older   map[*session.Recording]*session.Recording
	answers *cache

	ctx      context.Context // ends with Close
	stop     context.CancelFunc
	building sync.WaitGroup
}

// subject is a recording, with what is worked out for it only once.
type subject struct {
	*session.Recording
	key       string
	whole     func() (*model.Report, error)
	timelines *timelines
	keptCalls func() (*keptCalls, error)
	functions func() ([]Hit, error)
}

// New analyses the first recording, so that the overview is ready. The caller must close the server.
func New(ctx context.Context, recordings []*session.Recording) (*Server, error) {
	s := &Server{answers: newCache()}
	s.ctx, s.stop = context.WithCancel(ctx)
	for _, r := range recordings {
		one := &subject{Recording: r, key: shortestUnique(r.Name, recordings)}
		one.whole = sync.OnceValues(func() (*model.Report, error) {
			q := reportChoice{}.query()
			q.Indexes = true
			return r.Report(s.ctx, q)
		})
		one.timelines = &timelines{server: s, recording: r, byWindow: map[trace.Window]*indexing{}}
		one.keptCalls = sync.OnceValues(one.readKeptCalls)
		one.functions = sync.OnceValues(func() ([]Hit, error) { return s.readFunctions(one) })
		s.subjects = append(s.subjects, one)
	}
	if _, err := s.subjects[0].whole(); err != nil && len(recordings) == 1 {
		s.Close()
		return nil, fmt.Errorf("%s: %w", recordings[0].Name, err)
	}
	return s, nil
}

// NewComparing is New for the new recording of each pair, with flame graphs of the difference.
func NewComparing(ctx context.Context, pairs []compare.Pair) (*Server, error) {
	if len(pairs) == 0 {
		return nil, errors.New("no recording in one input has the name of one in the other\n" +
			"Name one recording on each side")
	}
	var recordings []*session.Recording
	older := map[*session.Recording]*session.Recording{}
	for _, pair := range pairs {
		recordings = append(recordings, pair.New)
		older[pair.New] = pair.Old
	}
	s, err := New(ctx, recordings)
	if err == nil {
		s.older = older
	}
	return s, err
}

// Close stops all work, and removes the temporary files. No request may be under way.
func (s *Server) Close() {
	s.stop()
	s.building.Wait()
}

// handler begins to index the first trace.
func (s *Server) handler(guard *Guard) http.Handler {
	if first := s.subjects[0]; first.HasTrace() {
		first.timelines.of(trace.Window{})
	}
	files, _ := fs.Sub(page, "page") // the name is valid
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	for name, route := range routes {
		mux.HandleFunc("GET /api/"+name, func(w http.ResponseWriter, r *http.Request) {
			q := parseQuery(r.URL.RawQuery)
			value, err := route.answer(r.Context(), s, s.subjectOf(q), q)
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

// route answers the page at api/NAME.
type route struct {
	answer func(context.Context, *Server, *subject, *query) (any, error)
	gives  reflect.Type
}

var routes = map[string]route{
	"about":       routeOf((*Server).about),
	"report":      routeOf((*Server).report),
	"path":        routeOf((*Server).path),
	"task":        routeOf((*Server).task),
	"tests":       routeOf((*Server).tests),
	"members":     routeOf((*Server).members),
	"dumped":      routeOf((*Server).dumped),
	"search":      routeOf((*Server).search),
	"near":        routeOf((*Server).near),
	"metrics":     routeOf((*Server).metrics),
	"flame":       routeOf((*Server).flame),
	"source":      routeOf((*Server).source),
	"timeline":    routeOf((*Server).timeline),
	"rows":        routeOf((*Server).rows),
	"items":       routeOf((*Server).items),
	"span":        routeOf((*Server).span),
	"example":     routeOf((*Server).example),
	"call-depths": routeOf((*Server).callDepths),
	"request":     routeOf((*Server).request),
}

func routeOf[T any](answer func(*Server, context.Context, *subject, *query) (T, error)) route {
	untyped := func(ctx context.Context, s *Server, one *subject, q *query) (any, error) {
		if q.err != nil {
			return nil, q.err
		}
		return answer(s, ctx, one, q)
	}
	return route{untyped, reflect.TypeFor[T]()}
}

// AnswerTypes has the type of each route's answer, from which the page's types are generated.
func AnswerTypes() map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for name, route := range routes {
		types[name] = route.gives
	}
	return types
}

func statusOf(err error) int {
	_, isBad := errors.AsType[badRequest](err)
	switch {
	case isBad:
		return http.StatusBadRequest
	case session.IsNoMatch(err) || errors.Is(err, timeline.ErrNotFound):
		return http.StatusNotFound
	}
	return http.StatusUnprocessableEntity // the recording cannot give what was asked
}

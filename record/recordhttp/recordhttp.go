// Package recordhttp connects package record with an HTTP server. Its handlers
// have no access control: mount them where net/http/pprof would be safe.
package recordhttp

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"runtime/trace"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/record"
	"github.com/goscope/goscope/record/internal/reading"
)

// goscope knows the closures of Metrics and Middleware by name. Inlined, they would be named after the caller.

// MetricsPath is where 'goscope attach' looks for Metrics: beside /debug/pprof, under the same prefix.
const MetricsPath = "/debug/goscope/metrics"

// Metrics serves one reading of every runtime metric. It needs no recorder.
//
//go:noinline
func Metrics() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		origin := reading.Origin{GoVersion: runtime.Version(), ProcessStart: reading.ProcessStart}
		line := reading.Take().AppendLine(nil, true, origin)
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		_, _ = w.Write(line) // the client has gone
	})
}

// Save answers a POST by saving a recording, and with the name of its folder.
// The query may give a reason. Within MinInterval of the last one, the status is 429.
func Save(flight *record.Flight) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			w.Header().Set("Allow", http.MethodPost)
			http.Error(w, "use POST to save a recording", http.StatusMethodNotAllowed)
			return
		}
		switch dir, err := flight.Save(r.Context(), cmp.Or(r.URL.Query().Get("reason"), "an HTTP request")); {
		case errors.Is(err, record.ErrTooSoon):
			http.Error(w, err.Error(), http.StatusTooManyRequests)
		case err != nil:
			http.Error(w, err.Error(), http.StatusInternalServerError)
		default:
			w.Header().Set("Content-Type", "text/plain; charset=utf-8")
			fmt.Fprintln(w, dir)
		}
	})
}

// Middleware makes each request a task in the trace, and triggers flight when one
// has taken slow or longer. With a nil flight or a slow of 0, it only makes the tasks.
//
// A task is named by its ServeMux pattern, or else by its method. The pattern of
// a ServeMux further inside is logged in it. The URL may hold secrets, so nothing
// of it is recorded. Requests for profiles and metrics are passed on as they are.
//
//go:noinline
func Middleware(flight *record.Flight, slow time.Duration, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "/debug/pprof/") || strings.HasSuffix(r.URL.Path, MetricsPath) {
			next.ServeHTTP(w, r)
			return
		}
		start, name := time.Now(), taskName(r, next)
		ctx, task := trace.NewTask(r.Context(), name)
		inner := r.WithContext(ctx)
		defer func() {
			handBack(r, inner)
			if route := routeOf(r.Method, inner.Pattern); route != "" && route != name {
				trace.Log(ctx, "pattern", route)
				name = route
			}
			task.End()
			if took := time.Since(start); flight != nil && slow > 0 && took >= slow {
				flight.Trigger(fmt.Sprintf("%s took %v", name, took.Round(time.Millisecond)))
			}
		}()
		next.ServeHTTP(w, inner)
	})
}

// handBack gives outer handlers what routing and parsing left in the copy of their request.
// It writes only what changed, since they may be reading the rest on another goroutine.
func handBack(r, inner *http.Request) {
	if r.Pattern != inner.Pattern {
		r.Pattern = inner.Pattern
		for segment := range strings.SplitSeq(r.Pattern, "/") {
			if strings.HasPrefix(segment, "{") && segment != "{$}" {
				wildcard := strings.Trim(segment, "{.}")
				r.SetPathValue(wildcard, inner.PathValue(wildcard))
			}
		}
	}
	if r.Form == nil && inner.Form != nil {
		r.Form, r.PostForm = inner.Form, inner.PostForm
	}
	// The server removes an upload's temporary files only for its own request, and not for a copy.
	if form := inner.MultipartForm; form != nil && form != r.MultipartForm {
		_ = form.RemoveAll() // the handler may have moved them
	}
}

var methods = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}

// taskName takes nothing that a client could make up, since names must be few.
func taskName(r *http.Request, next http.Handler) string {
	pattern := r.Pattern
	if mux, ok := next.(*http.ServeMux); ok {
		_, pattern = mux.Handler(r)
	}
	route := routeOf(r.Method, pattern)
	if route == "" && slices.Contains(methods, r.Method) {
		return r.Method
	}
	return cmp.Or(route, "request")
}

// routeOf has none for CONNECT, where a ServeMux that redirects gives the path as the pattern.
func routeOf(method, pattern string) string {
	if method == http.MethodConnect {
		return ""
	}
	return pattern
}

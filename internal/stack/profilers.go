package stack

import (
	"slices"
	"strings"
)

// isProfiler reports whether a function is only called to hand out profiles or metrics.
func isProfiler(name string) bool {
	return strings.HasPrefix(name, "net/http/pprof.") || name == "runtime/pprof.profileWriter" ||
		strings.HasPrefix(name, recordModule+"/recordhttp.Metrics") ||
		strings.HasPrefix(name, recordModule+"/internal/reading.")
}

// Profiler returns the index of the frame from which on a stack works for whoever fetches profiles, or -1.
// The frames outside it, such as the program's middleware, only passed the request on.
func (s Stack) Profiler() int {
	for i, f := range slices.Backward(s) {
		// The tracer has a goroutine of its own write the answer.
		if isProfiler(f.Func) || strings.HasPrefix(f.Func, "runtime/trace.") && !IsWrapper(f.Func) &&
			s[:i].Has("net/http.(*response).Write") {
			return i
		}
	}
	return -1
}

// IsProfilers reports whether the stack works for whoever fetches profiles, as through net/http/pprof.
func (s Stack) IsProfilers() bool { return s.Profiler() >= 0 }

// ServesHTTP reports whether a goroutine that starts in a function calls an HTTP handler, which may be a profiler's.
func ServesHTTP(name string) bool {
	return name == HTTPConnection || strings.HasSuffix(name, "serverConn).runHandler") ||
		strings.HasPrefix(name, "net/http.(*timeoutHandler).ServeHTTP.")
}

// HTTPConnection serves one client of net/http.
const HTTPConnection = "net/http.(*conn).serve"

// StartsConnectionWatcher reports whether the stack is that of the go statement of a ConnectionWatcher.
func (s Stack) StartsConnectionWatcher() bool {
	return s.Has("net/http.(*connReader).startBackgroundRead")
}

// ConnectionWatcher runs beside each HTTP handler, and only waits for the client to hang up.
const ConnectionWatcher = "net/http.(*connReader).backgroundRead"

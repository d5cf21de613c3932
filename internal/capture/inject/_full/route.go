package runtime

import "internal/trace/tracev2"

// GoscopeTakesRoutes spares a request all work while nobody traces.
func GoscopeTakesRoutes() bool { return traceEnabled() }

// GoscopeRoute says in the trace which pattern a router has matched for the goroutine's request.
// It takes no stack, and writes each text once in a generation.
func GoscopeRoute(category, pattern string) {
	if tl := traceAcquire(); tl.ok() {
		if pattern != "" {
			tl.eventWriter(tracev2.GoRunning, tracev2.ProcRunning).
				event(tracev2.EvUserLog, 0, tl.string(category), tl.string(pattern), 0)
		}
		traceRelease(tl)
	}
}

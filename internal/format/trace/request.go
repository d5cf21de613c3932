package trace

import (
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/stack"
)

// The reader adds a task for each request that a server handles, so that no consumer needs to know of servers.
// What such a task is called only shows on the way, so it is in its TaskEnd, as Name and Request.

// FirstRequest is the id of the first such task. The program's own are counted from 1.
const FirstRequest TaskID = 1e12

// These name the requests that have no route, and whose handler shows in no stack.
const (
	UnknownHandler = "(unknown handler)"
	UnknownMethod  = "(unknown gRPC handler)"
)

var methods = []string{"GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS"}

// routePrefix and a method, or none, are the category of the log in which the recorder gives a request's route.
const routePrefix = "goscope.route "

func isRouteCategory(text string) bool {
	method, ok := strings.CutPrefix(text, routePrefix)
	return ok && (method == "" || slices.Contains(methods, method))
}

// Request is a set of facts on a task. It is empty for one that is no request.
type Request uint8

// The facts.
const (
	ByHTTP Request = 1 << iota
	ByGRPC
	// Marked says that the program began the task itself.
	Marked
	// Streams says that the answer was sent in parts, so that how long it took is no latency.
	Streams
	// Older and Unfinished say that the trace lacks its beginning and its end.
	Older
	Unfinished
	// Void takes the task back: there was no request, or another task stands for it.
	Void
)

// Has reports whether any of the others is in the set.
func (r Request) Has(others Request) bool { return r&others != 0 }

// Kind returns "http" or "grpc", or "" for a task that the program began.
func (r Request) Kind() string {
	switch {
	case r == 0 || r.Has(Marked):
		return ""
	case r.Has(ByGRPC):
		return "grpc"
	}
	return "http"
}

// FrameID identifies a frame throughout a trace. 0 is none.
type FrameID uint32

// Frame returns the frame with an id, or the zero Frame.
func (s Symbols) Frame(id FrameID) stack.Frame {
	if id == 0 {
		return stack.Frame{}
	}
	return s.stacks.frames[id-1]
}

// Request returns what a TaskEnd says of the request that its task stands for.
func (e *Event) Request() Request { return Request(e.b) }

// Handler returns a frame of that request's handler, if it showed.
func (e *Event) Handler() FrameID { return FrameID(e.b >> 32) }

// BeginsRunnable reports whether the goroutine of a TaskBegin has just been woken or created, and does not run yet.
func (e *Event) BeginsRunnable() bool { return e.Opener == GoUnblock }

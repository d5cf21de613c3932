package stack

import (
	"regexp"
	"slices"
	"strings"
)

// Handlers tells the handler of a request from the middleware around it. One stack
// cannot: a middleware that logs looks like a handler. So it learns from all of them.
type Handlers struct {
	// middleware has the functions that have been seen to pass a request on.
	middleware map[string]bool
	// middlewareLines are their lines, since each inlined copy of a closure has a name of its own.
	middlewareLines map[Place]bool
	// workers are the functions that have been seen to do more than a middleware would.
	workers map[string]bool
	// indirect has the lines that call whatever function they were given, and first the first call seen at each.
	indirect map[Place]bool
	first    map[callSite][2]string
}

// callSite is a line, or with a PC one call in it.
type callSite struct {
	Place
	pc uint64
}

// NewHandlers returns a Handlers that knows nothing yet.
func NewHandlers() *Handlers {
	return &Handlers{
		middleware: map[string]bool{}, middlewareLines: map[Place]bool{}, workers: map[string]bool{},
		indirect: map[Place]bool{}, first: map[callSite][2]string{},
	}
}

// Learn takes stacks in any order.
func (h *Handlers) Learn(stacks []Stack) {
	for _, s := range stacks {
		for i := range s {
			if s.isDispatched(i) {
				h.noteCalls(s, i)
			}
		}
	}
	var closures []Frame
	for _, s := range stacks {
		stages := h.stages(s)
		for n, i := range stages {
			if s.passesOn(i, stages[n+1:]) {
				h.middleware[s[i].Func] = true
			}
			if !s.mayBeLoggingMiddleware(i) {
				h.workers[s[i].Func] = true
			}
			if isClosure(s[i].Func) {
				closures = append(closures, s[i])
			}
		}
		// A middleware may pass the request on from a goroutine of its own.
		if root := s.Entry(); root >= 0 && isClosure(s[root].Func) && s.passesOn(root, stages) {
			h.middleware[s[root].Func[:strings.LastIndexByte(s[root].Func, '.')]] = true
		}
	}
	h.noteCopies(closures)
}

// passesOn reports whether a frame leads to a router, or to one of the inner stages.
func (s Stack) passesOn(i int, inner []int) bool {
	// A user's function that hands over to a library's handler, such as a proxy, is still the handler.
	isPeer := func(j int) bool { return Modules{}.Owner(s[j]) >= Modules{}.Owner(s[i]) }
	routes := func(f Frame) bool { return f.serves().routes }
	return slices.ContainsFunc(inner, isPeer) || slices.ContainsFunc(s[:i], routes)
}

var loggers = []string{
	"log", "log/slog", "go.uber.org/zap", "go.uber.org/zap/zapcore", "github.com/rs/zerolog",
	"github.com/sirupsen/logrus",
}

// mayBeLoggingMiddleware is for a middleware around handlers so quick that no stack shows it pass a request on.
func (s Stack) mayBeLoggingMiddleware(i int) bool {
	return i > 0 && slices.Contains(loggers, Package(s[i-1].Func)) && (s[i].mayHoldHandler() || s.IsInChain(i))
}

// noteCopies takes the closures that share a line with a middleware for copies of it.
func (h *Handlers) noteCopies(closures []Frame) {
	for _, f := range closures {
		if h.middleware[f.Func] {
			h.middlewareLines[lineOf(f)] = true
		}
	}
	for _, f := range closures {
		if h.middlewareLines[lineOf(f)] {
			h.middleware[f.Func] = true
		}
	}
}

// Known returns two counts. The first grows when Learn finds what may teach more of earlier stacks,
// and the second when it finds what may change the answer for one.
func (h *Handlers) Known() (shapes, roles int) {
	shapes = len(h.middlewareLines) + len(h.indirect)
	return shapes, shapes + len(h.middleware) + len(h.workers)
}

// Of returns the index of the handler's frame, or -1 if the stack shows none.
func (h *Handlers) Of(s Stack) int {
	for _, i := range h.stages(s) {
		if h.workers[s[i].Func] && !h.middleware[s[i].Func] {
			return i
		}
	}
	return -1
}

// MarksRequest reports whether a task that is begun at a stack stands for the whole request: a middleware, the
// handler or the server begins it, and not something that they call.
func (h *Handlers) MarksRequest(s Stack) bool {
	stages := h.stages(s)
	if len(stages) == 0 {
		return s.Phase() == Handling
	}
	return !slices.ContainsFunc(s[:stages[len(stages)-1]], func(f Frame) bool {
		return Package(f.Func) != "runtime/trace" && !IsInstrumentation(f.Func)
	})
}

// stages returns the indexes of the middleware and the handler, outermost first.
func (h *Handlers) stages(s Stack) (stages []int) {
	for i := len(s) - 1; i >= 0; i-- {
		if !s.isDispatched(i) {
			continue
		}
		// An adapter calls what it was given with no frame of the server's between, and so may those around it.
		last := i
		for j := i; s.mayWrap(j); j-- {
			if h.indirect[lineOf(s[j])] {
				last = j - 1
			}
		}
		for ; i > last; i-- {
			stages = append(stages, i)
		}
		stages = append(stages, i)
	}
	return stages
}

// noteCalls finds a call through a value in three ways: a library calls the user's code,
// one instruction calls two functions, or two inlined copies of a closure call one each.
func (h *Handlers) noteCalls(s Stack, i int) {
	for ; s.mayWrap(i); i-- {
		line, call := lineOf(s[i]), [2]string{s[i].Func, s[i-1].Func}
		if (Modules{}).Owner(s[i]) != Own && (Modules{}).Owner(s[i-1]) == Own {
			h.indirect[line] = true
		}
		for _, site := range []callSite{{line, s[i].PC}, {Place: line}} {
			first, seen := h.first[site]
			if !seen {
				h.first[site] = call
			} else if first[1] != call[1] && (site.pc != 0 || first[0] != call[0]) {
				h.indirect[line] = true
			}
		}
	}
}

func lineOf(f Frame) Place { return Place{File: f.File, Line: f.Line} }

// isDispatched reports whether a frame is a handler or a middleware that the server, a router or an interface called.
func (s Stack) isDispatched(i int) bool {
	f := s[i]
	isMethod := strings.HasSuffix(f.Func, serveHTTP)
	if i+1 == len(s) || !isMethod && !s[i+1].serves().dispatches || f.IsServers() || IsPlumbing(f.Func, f.File) {
		return false
	}
	if isMethod {
		return f.Func != "net/http.initALPNRequest"+serveHTTP
	}
	switch caller := s[i+1]; {
	case caller.Func == "net/http.HandlerFunc"+serveHTTP:
		return true
	case grpcStub(enclosing(caller.Func)): // grpc-go has services of its own, such as health
		return Package(f.Func) != "google.golang.org/grpc" && InModule(f.Func, f.File)
	default: // it also does work of its own
		return InModule(f.Func, f.File) && !isServersHelper(f)
	}
}

func isServersHelper(f Frame) bool {
	pkg := Package(f.Func)
	return within(pkg, "google.golang.org") || pkg == "connectrpc.com/connect" || connectStub(f.File) ||
		pkg == Package(httpRouter)
}

const serveHTTP = ".ServeHTTP"

// mayHoldHandler reports whether a function has a place for the next handler: what it captures, or its receiver.
func (f Frame) mayHoldHandler() bool {
	return isClosure(f.Func) || strings.HasSuffix(f.Func, serveHTTP)
}

// isIO matches the methods of a wrapped ResponseWriter or body, which handlers call through a value too.
var isIO = remembered(regexp.MustCompile(`\.(Header|WriteHeader|Write|WriteString|Flush|Read|Close)$`).MatchString)

// mayWrap reports whether a frame is of a kind that adapters are, and calls a module's function other than its own.
func (s Stack) mayWrap(i int) bool {
	if i <= 0 || !s[i].mayHoldHandler() || isIO(s[i-1].Func) {
		return false
	}
	callee := s[i-1]
	return InModule(callee.Func, callee.File) && !callee.IsServers() && !strings.HasPrefix(callee.Func, s[i].Func+".")
}

// WithinHandler returns the frames that the innermost dispatch of a server led to, or all if there is none.
func (s Stack) WithinHandler() Stack {
	if i := slices.IndexFunc(s, func(f Frame) bool { return f.serves().dispatches }); i >= 0 {
		return s[:i]
	}
	return s
}

package verdict

import (
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/analysis/watch"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// withoutWrappers drops from the stack of a go statement the user's functions that only pass a call on.
func (f *facts) withoutWrappers(s stack.Stack) stack.Stack {
	for {
		i := f.innermost(s, stack.Own)
		if i == len(s) || !f.hasOwn(s[i+1:]) || !f.passesOn(s[i].Func, s[i+1:]) {
			return s
		}
		s = s[i+1:]
	}
}

// withoutHooks drops the user's functions that a library calls with a closure of its own, and that only run that.
func (f *facts) withoutHooks(s stack.Stack) stack.Stack {
	for {
		i := f.innermost(s, stack.Own)
		if i == 0 || i == len(s) || f.owner(s[i-1]) != stack.Dependency {
			return s
		}
		closure := s[i-1].Func
		maker := slices.IndexFunc(s[i:], func(outer stack.Frame) bool {
			rest, isPrefix := strings.CutPrefix(closure, outer.Func)
			return isPrefix && strings.HasPrefix(rest, ".")
		})
		if maker < 0 || !f.hasOwn(s[i+maker:]) {
			return s
		}
		s = s[i+maker:]
	}
}

// withoutForwarders drops the user's wrappers of a connection, a ResponseWriter or a Transport.
func (f *facts) withoutForwarders(s stack.Stack) stack.Stack {
	if i := f.innermost(s, stack.Own); i < len(s) && s.Forwards(i) {
		return s[f.Manifest.Modules.OwnFrame(s):]
	}
	return s
}

// withoutMiddleware drops what is around a handler of the user's. Every
// request is under the middleware, as everything else is under main.
func (f *facts) withoutMiddleware(s stack.Stack) stack.Stack {
	if within := s.WithinHandler(); f.hasOwn(within) {
		return within
	}
	return s
}

// passesOn reports whether a function starts goroutines for its callers, as the Go method of a worker group does.
// It leaves the waiting for them to others, and either runs a caller's
// closure or is of a type that keeps count of them.
func (f *facts) passesOn(starter string, callers stack.Stack) bool {
	receiver := starter[:strings.LastIndexByte(starter, '.')+1]
	isMethod := receiver != stack.Package(starter)+"."
	passes := false
	for _, h := range f.Handoffs {
		waiter := h.Waiter.Place().Func
		joins := h.Waiter.Calls("sync.(*WaitGroup).Wait")
		switch {
		case waiter == starter && joins:
			return false
		case !isClosureOf(starter, h.Waker.Place().Func):
		case waiter == starter && h.State == trace.BlockedChanSend: // for a slot that its goroutines give back
			passes = true
		case isMethod && joins && (strings.HasPrefix(waiter, receiver) || waiter == callers.Place().Func):
			passes = true
		}
	}
	runsClosure := func(s stack.Stack) bool {
		own := f.framesOf(s, stack.Own)
		n := len(own)
		return n >= 2 && isClosureOf(starter, own[n-1].Func) && callers.Has(stack.Enclosing(own[n-2].Func))
	}
	return passes || slices.ContainsFunc(f.Sampled, func(w tally.Weighted) bool { return runsClosure(w.Stack) }) ||
		slices.ContainsFunc(f.Survivors, func(s *watch.Survivors) bool { return runsClosure(s.Stack) })
}

// isClosureOf allows for inlining, after which main.(*T).Go's closure is called main.f.(*T).Go.func1.
func isClosureOf(function, closure string) bool {
	outer := stack.Enclosing(closure)
	return outer != closure && strings.HasSuffix(outer, function[len(stack.Package(function)):])
}

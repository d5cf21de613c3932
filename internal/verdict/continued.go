package verdict

import (
	"slices"

	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/analysis/watch"
	"github.com/goscope/goscope/internal/stack"
)

// hasCaller reports whether a module's code is behind a stack, or may be. The
// rest is Go's own work, such as that of net/http's server.
func hasCaller(s stack.Stack) bool { return s.InModule() || s.MayBeCutShort() }

// continued returns a stack that reaches the user's own code, if anything leads there: a stack
// that was not cut short at the same function, the goroutine that waits, or the one that started it.
func (f *facts) continued(s, waiter stack.Stack) stack.Stack {
	if len(s) == 0 || f.hasOwn(s) {
		return s
	}
	for _, outer := range []stack.Stack{f.callersOf(s[len(s)-1].Func), waiter, f.creatorOf(s.Group())} {
		if f.hasOwn(outer) {
			return slices.Concat(s, outer)
		}
	}
	return s
}

// callersOf returns the frames above a function, from any stack that shows them up to the user's own.
func (f *facts) callersOf(function string) stack.Stack {
	if f.callers == nil {
		f.callers = map[string]stack.Stack{}
		// Who happens to wait for a server's goroutine on its last path is no caller of it.
		isServer := f.Program != nil && f.Program.Of != critical.OfMain
		onPath := f.elapsed.parts.where(func(p *part) bool { return !isServer || !p.OnBehalf })
		for _, s := range slices.Concat(onPath.weighted(), f.Sampled, f.AllocatedIn,
			weighSamples(f.Digest.Whole.Allocated)) {
			own := f.innermost(s.Stack, stack.Own)
			for i, frame := range s.Stack[:own] {
				if own < len(s.Stack) && f.callers[frame.Func] == nil && f.owner(frame) != stack.Recorder &&
					!stack.IsWrapper(frame.Func) {
					f.callers[frame.Func] = s.Stack[i+1:]
				}
			}
		}
	}
	return f.callers[function]
}

// creatorOf returns the user's code that had a group's goroutines started.
func (f *facts) creatorOf(group string) stack.Stack {
	if i := slices.IndexFunc(f.Births, func(b watch.Births) bool { return b.Group == group }); i >= 0 {
		return f.Births[i].Creator
	}
	for _, s := range f.Survivors {
		if s.Stack.Group() == group {
			return s.Creator
		}
	}
	return nil
}

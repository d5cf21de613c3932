// Package stack has frames and places, says whose code a frame is, and holds
// the one table of what the frames of libraries mean.
package stack

import (
	"slices"
	"strings"
)

// Frame is one call, inlined or not. Its text is safe to print.
type Frame struct {
	PC   uint64
	Func string
	File string
	Line int64
}

// Stack is some calls, innermost first.
type Stack []Frame

// Responsible returns the index of the frame that a reader of a stack would go
// to: the innermost of a module, or else the function that the goroutine
// runs. It returns -1 if there is neither. A profiler answers for its own work.
func (s Stack) Responsible() int {
	if i := s.Profiler(); i >= 0 {
		return i
	}
	if i := len(s.Library()); i < len(s) {
		return i
	}
	for i, f := range slices.Backward(s) {
		if !IsWrapper(f.Func) {
			return i
		}
	}
	return -1
}

// Place returns the place of the responsible frame, or the zero Place.
func (s Stack) Place() Place {
	if i := s.Responsible(); i >= 0 {
		return s[i].Place()
	}
	return Place{}
}

// Calls reports whether the name of a function on the stack has one of the prefixes.
func (s Stack) Calls(prefixes ...string) bool {
	return slices.ContainsFunc(s, func(f Frame) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(f.Func, prefix) })
	})
}

// Has reports whether a function is on the stack.
func (s Stack) Has(function string) bool {
	return slices.ContainsFunc(s, func(f Frame) bool { return f.Func == function })
}

// Library returns the calls into Go's own code from the innermost function of a module, or all if there is none.
func (s Stack) Library() Stack {
	if i := slices.IndexFunc(s, func(f Frame) bool { return InModule(f.Func, f.File) }); i >= 0 {
		return s[:i]
	}
	return s
}

// InModule reports whether any function on the stack is the program's own or a dependency's.
func (s Stack) InModule() bool { return len(s.Library()) < len(s) }

// Entry returns the index of the outermost frame that is not a wrapper, or -1
// if the stack only shows a wrapper about its own business.
func (s Stack) Entry() int {
	wrapped := false
	for i, f := range slices.Backward(s) {
		switch {
		case IsWrapper(f.Func):
			wrapped = wrapped || f.Func != "runtime.goexit"
		case wrapped && IsPlumbing(f.Func, f.File):
			return -1
		default:
			return i
		}
	}
	return -1
}

// Group returns the name of the group of a goroutine with this stack, or "" if it does not show.
func (s Stack) Group() string {
	if i := s.Entry(); i >= 0 {
		return strings.TrimSuffix(s[i].Func, "-fm")
	}
	return ""
}

// IsRecorders reports whether the stack is at work for goscope's recorder, the tracer or a profiler.
func (s Stack) IsRecorders() bool {
	return s.Calls("runtime/trace.St", "runtime.StartTrace", "runtime.StopTrace") || s.IsProfilers() ||
		slices.ContainsFunc(s, func(f Frame) bool { return IsRecorder(f.Func) })
}

// IsPrograms reports whether the stack is neither the runtime's nor the recorder's.
func (s Stack) IsPrograms() bool {
	return len(s) > 0 && !s.IsRecorders() && (s.InModule() || !StartsRuntimeGoroutine(s.Group()))
}

// WithoutRuntimeRoot drops the frames at the bottom that only samples have.
func (s Stack) WithoutRuntimeRoot() Stack {
	for len(s) > 1 && (s[len(s)-1].Func == "runtime.goexit" || s[len(s)-1].Func == "runtime.main") {
		s = s[:len(s)-1]
	}
	return s
}

// Precedes reports whether two stacks part in one function, with this one at the earlier line.
func (s Stack) Precedes(other Stack) bool {
	s, other = s.WithoutRuntimeRoot(), other.WithoutRuntimeRoot()
	for i := 1; i <= min(len(s), len(other)); i++ {
		here, there := s[len(s)-i], other[len(other)-i]
		if here.Func != there.Func || here.Line != there.Line {
			return here.Func == there.Func && here.Line < there.Line
		}
	}
	return false
}

// Innermost returns the place of the first frame, from the leaf, that passes a test, or the zero Place.
func (s Stack) Innermost(test func(Frame) bool) Place {
	if i := slices.IndexFunc(s, test); i >= 0 {
		return s[i].Place()
	}
	return Place{}
}

// Named returns a copy without the frames that have no name, or else one frame with the given name.
func (s Stack) Named(otherwise string) Stack {
	named := slices.DeleteFunc(slices.Clone(s), func(f Frame) bool { return f.Func == "" })
	if len(named) == 0 {
		return Stack{{Func: otherwise}}
	}
	return named
}

// MayBeCutShort reports whether the stack is about as deep as the runtime records, so that its callers may be missing.
func (s Stack) MayBeCutShort() bool { return len(s) >= 60 }

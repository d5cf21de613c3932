package analysis

import (
	"slices"

	"github.com/goscope/goscope/internal/stack"
)

// innermost returns the first frame, from the leaf, that passes a test, or the zero Place.
func innermost(frames stack.Stack, test func(name, file string) bool) stack.Place {
	if i := slices.IndexFunc(frames, func(f stack.Frame) bool { return test(f.Func, f.File) }); i >= 0 {
		return frames[i].Place()
	}
	return stack.Place{}
}

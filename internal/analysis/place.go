package analysis

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/goscope/goscope/internal/profile"
	"github.com/goscope/goscope/internal/trace"
)

// Place is a line of source code.
type Place struct {
	Func string `json:"func"`
	File string `json:"file"`
	Line int64  `json:"line"`
}

// PlaceOf returns the place of a frame.
func PlaceOf(f trace.Frame) Place { return Place{f.Func, f.File, f.Line} }

func (p Place) String() string { return p.Func + " (" + p.FileLine() + ")" }

// FileLine returns the file's base name and the line, as in "main.go:12".
func (p Place) FileLine() string {
	if p.File == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", path.Base(p.File), p.Line)
}

func (p Place) compare(q Place) int {
	return cmp.Or(cmp.Compare(p.Func, q.Func), cmp.Compare(p.File, q.File), cmp.Compare(p.Line, q.Line))
}

// innermost returns the first frame, from the leaf, that passes a test, or the zero Place.
func innermost(frames []trace.Frame, test func(name, file string) bool) Place {
	if i := slices.IndexFunc(frames, func(f trace.Frame) bool { return test(f.Func, f.File) }); i >= 0 {
		return PlaceOf(frames[i])
	}
	return Place{}
}

// responsible returns the place that a reader of a stack would go to, or the zero Place.
func responsible(frames []trace.Frame) Place {
	if i := profile.Responsible(frames); i >= 0 {
		return PlaceOf(frames[i])
	}
	return Place{}
}

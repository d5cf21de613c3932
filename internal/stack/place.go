package stack

import (
	"cmp"
	"fmt"
	"path"
)

// Place is a line of source code.
type Place struct {
	Func string `json:"func"`
	File string `json:"file"`
	Line int64  `json:"line"`
}

// Place returns the frame's line.
func (f Frame) Place() Place { return Place{f.Func, f.File, f.Line} }

func (p Place) String() string { return Tidy(p.Func) + " (" + p.FileLine() + ")" }

// FileLine returns the file's base name and the line, as in "main.go:12".
func (p Place) FileLine() string {
	if p.File == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", path.Base(p.File), p.Line)
}

// Compare orders places by function, file and line.
func (p Place) Compare(q Place) int {
	return cmp.Or(cmp.Compare(p.Func, q.Func), cmp.Compare(p.File, q.File), cmp.Compare(p.Line, q.Line))
}

// Places returns the line of each frame, and never nil.
func (s Stack) Places() []Place {
	places := make([]Place, len(s))
	for i, f := range s {
		places[i] = f.Place()
	}
	return places
}

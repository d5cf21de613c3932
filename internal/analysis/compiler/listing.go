package compiler

import (
	"context"

	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/stack"
)

// Listing is a function's source with a profile's values, and the compiler's notes.
type Listing struct {
	profile.Function
	File       string
	HasSource  bool
	NotInlined string
	// Source has only the lines with a value, and no text, unless HasSource.
	Source []SourceLine
}

// SourceLine is one line of a listing.
type SourceLine struct {
	Number, Flat, Cum int64
	Text              string
	Escapes           []string
}

// List annotates a function of a profile of some type.
func (c *Compiler) List(ctx context.Context, t profile.Type, f profile.Function, compile bool) Listing {
	first := f.Lines[0].Frame
	l, fn := Listing{Function: f, File: first.File}, c.Source.Find(first)
	compile = compile && fn != nil && stack.InModule(first.Func, first.File)
	l.HasSource = fn != nil
	if l.HasSource {
		for i, text := range fn.Lines {
			l.Source = append(l.Source, SourceLine{Number: fn.First + int64(i), Text: text})
		}
	}
	for _, line := range f.Lines {
		values := SourceLine{Number: line.Line, Flat: line.Flat, Cum: line.Cum}
		if !l.HasSource || line.File != first.File || line.Line < fn.First || line.Line > fn.Last {
			l.Source = append(l.Source, values)
			continue
		}
		if compile && (t == profile.Heap || t == profile.Allocs) {
			values.Escapes = c.Escapes(ctx, line.Frame)
			if line.Flat > 0 {
				values.Escapes = c.Allocations(ctx, line.Frame, stack.Frame{})
			}
		}
		values.Text = l.Source[line.Line-fn.First].Text
		l.Source[line.Line-fn.First] = values
	}
	if compile && t == profile.CPU {
		l.NotInlined = c.NotInlined(ctx, first)
	}
	return l
}

package render

import (
	"fmt"
	"io"
	"strconv"

	"github.com/goscope/goscope/internal/analysis/compiler"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/profile"
)

func (p *page) functionHeading(m profile.Measure, f profile.Function, total int64) {
	p.heading(f.Func, fmt.Sprintf("flat %s, cum %s (%s)", m.Format(f.Flat), m.Format(f.Cum), units.Share(f.Cum, total)))
}

func (p *page) moreFunctions(more int) {
	if more > 0 {
		p.linef("")
		p.linef("and %s (-top)", units.Plural(more, "more function"))
	}
}

// Callers writes the callers and callees of some functions, of which there are more.
func Callers(w io.Writer, p *profile.Profile, terminal Terminal, functions []profile.Function, more, most int) error {
	out, total := profilePage(p, terminal)
	for _, f := range functions {
		out.functionHeading(p.Measure, f, total)
		table := newTable("", "", " ")
		addParts(table, p.Measure, f.Callers, f.Cum, most, "called by ")
		addParts(table, p.Measure, f.Callees, f.Cum, most, "calls ")
		out.table(table)
	}
	out.moreFunctions(more)
	return out.writeTo(w)
}

// Source writes some functions' source with the value at each line.
func Source(w io.Writer, p *profile.Profile, terminal Terminal, listings []compiler.Listing, more int) error {
	out, total := profilePage(p, terminal)
	value := func(v int64) string {
		if v == 0 {
			return "."
		}
		return p.Measure.Format(v)
	}
	for _, l := range listings {
		out.functionHeading(p.Measure, l.Function, total)
		out.linef("  %s", l.File)
		if !l.HasSource {
			out.hanging("  ", "The source is not here, or has changed. Run goscope in its module.")
		}
		if l.NotInlined != "" {
			out.hanging("  ", "Not inlined: "+l.NotInlined)
		}
		// Not a table, which would shorten the code.
		out.linef("  %9s  %9s  %5s", "flat", "cum", "line")
		for _, line := range l.Source {
			out.linef("  %9s  %9s  %5s  %s", value(line.Flat), value(line.Cum), strconv.FormatInt(line.Number, 10),
				line.Text)
			for _, note := range line.Escapes {
				out.linef("%31s^ %s", "", note)
			}
		}
	}
	out.moreFunctions(more)
	return out.writeTo(w)
}

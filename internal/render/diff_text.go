package render

import (
	"io"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/gate"
)

// DiffText writes the diff for a person to read, with top tasks and regions at most.
func DiffText(w io.Writer, d *gate.Diff, terminal Terminal, top int) error {
	p := &page{Terminal: terminal}
	for _, c := range d.Each() {
		if d.Comparison == nil {
			p.heading(c.Name(), "")
		}
		p.items(openingItems(c))
		p.items(findingItems(c.Findings))
		for _, s := range diffSections(c, top) {
			p.diffSection(s)
		}
		p.items(closingItems(c))
	}
	p.items(gateItems(d.Gates))
	return p.writeTo(w)
}

func (p *page) diffSection(s diffSection) {
	if p.Width > 0 && runewidth.StringWidth(s.title+"  "+s.note) > p.Width {
		s.note = ""
	}
	p.heading(s.title, s.note)
	t := newTable(" ", "old", "new", "change", "")
	for _, r := range s.rows {
		t.add(strings.TrimSpace(r.name+" "+r.label), r.old, r.new, r.percent, r.mark())
	}
	p.table(t)
	if s.more > 0 {
		p.linef("  and %s more; raise -top", units.Count(s.more))
	}
}

package report

import (
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/goscope/goscope/internal/gofunc"
)

const (
	columnGap     = 2
	narrowestText = 16
)

// table lines up rows under a header. Cells are set to the right, except in the
// columns whose title ends in a space, which hold text and shrink to fit.
type table struct {
	header []string
	rows   [][]string
	// lastIsExtra lets the last column go where the table would not fit with it.
	lastIsExtra bool
	notes       map[int][]string // under the row with that index
}

func newTable(header ...string) *table { return &table{header: header} }

func (t *table) add(cells ...string) { t.rows = append(t.rows, cells) }

// annotate puts remarks under the row that was added last.
func (t *table) annotate(notes ...string) {
	if t.notes == nil {
		t.notes = map[int][]string{}
	}
	t.notes[len(t.rows)-1] = append(t.notes[len(t.rows)-1], notes...)
}

func (t *table) isText(column int) bool { return strings.HasSuffix(t.header[column], " ") }

func (p *page) table(t *table) {
	rows := t.rows
	if strings.TrimSpace(strings.Join(t.header, "")) != "" {
		rows = append([][]string{t.header}, rows...)
	}
	wanted := make([]int, len(t.header))
	for i := range wanted {
		for _, row := range rows {
			wanted[i] = max(wanted[i], runewidth.StringWidth(strings.TrimRight(row[i], " ")))
		}
	}
	widths, fits := t.shrink(wanted, p.Width)
	if !fits && t.lastIsExtra {
		widths, _ = t.shrink(wanted[:len(wanted)-1], p.Width)
	}
	for r, row := range rows {
		var line strings.Builder
		for i, width := range widths {
			line.WriteString(strings.Repeat(" ", columnGap))
			if t.isText(i) {
				line.WriteString(runewidth.FillRight(shorten(strings.TrimRight(row[i], " "), width), width))
			} else {
				line.WriteString(runewidth.FillLeft(row[i], width))
			}
		}
		p.linef("%s", line.String())
		for _, note := range t.notes[r-(len(rows)-len(t.rows))] {
			p.note(note)
		}
	}
}

// shrink narrows the widest text columns until all fit in a line, if that has a width.
func (t *table) shrink(wanted []int, line int) (widths []int, fits bool) {
	widths, total := slices.Clone(wanted), 0
	for _, width := range widths {
		total += columnGap + width
	}
	for ; line > 0 && total > line; total-- {
		widest := -1
		for i, width := range widths {
			if t.isText(i) && width > narrowestText && (widest < 0 || width > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			return widths, false
		}
		widths[widest]--
	}
	return widths, true
}

// shorten fits text into a width. A function's name loses its import path and
// then its beginning; other text loses its middle.
func shorten(text string, width int) string {
	keep := width / 2
	if runewidth.StringWidth(text) > width && !strings.Contains(text, " ") && gofunc.Package(text) != "" {
		text, keep = gofunc.Short(text), 0
	}
	excess := runewidth.StringWidth(text) - width
	if excess <= 0 {
		return text
	}
	head := runewidth.Truncate(text, keep, "")
	return head + runewidth.TruncateLeft(text[len(head):], excess+1, "…")
}

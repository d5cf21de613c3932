package render

import (
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/goscope/goscope/internal/stack"
)

const (
	columnGap     = 2
	narrowestText = 16
	foldIndent    = 4
)

// table lines up rows under a header. Cells are set to the right, except in the
// columns whose title ends in a space, which hold text and shrink to fit.
type table struct {
	header      []string
	rows        [][]string
	lastIsExtra bool
	keepsText   bool             // no cell is shortened
	notes       map[int][]string // under the row with that index
}

func newTable(header ...string) *table { return &table{header: header, notes: map[int][]string{}} }

// withExtra adds a last column, which goes where the table would not fit with it.
func (t *table) withExtra(title string) *table {
	return &table{header: append(t.header, title), notes: t.notes, lastIsExtra: true}
}

func (t *table) add(cells ...string) { t.rows = append(t.rows, cells) }

// annotate puts remarks under the row that was added last.
func (t *table) annotate(notes ...string) {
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
	lines := t.arrange(wanted, p.Width)
	if len(lines) > 1 && t.lastIsExtra {
		lines = t.arrange(wanted[:len(wanted)-1], p.Width)
	}
	for r, row := range rows {
		for n, columns := range lines {
			text := t.cells(row, columns)
			if n == 0 {
				p.linef("%s", text)
			} else if strings.TrimSpace(text) != "" {
				p.linef("%*s%s", foldIndent, "", text)
			}
		}
		for _, note := range t.notes[r-(len(rows)-len(t.rows))] {
			p.note(note)
		}
	}
}

type column struct{ index, width int }

func (t *table) cells(row []string, columns []column) string {
	var line strings.Builder
	for _, c := range columns {
		line.WriteString(strings.Repeat(" ", columnGap))
		if !t.isText(c.index) {
			line.WriteString(runewidth.FillLeft(row[c.index], c.width))
			continue
		}
		text := strings.TrimRight(row[c.index], " ")
		if t.lastIsExtra && c.index == len(t.header)-1 && runewidth.StringWidth(text) > c.width {
			text, _, _ = strings.Cut(text, ", ") // a list keeps its first item whole
		}
		line.WriteString(runewidth.FillRight(shorten(text, c.width), c.width))
	}
	return line.String()
}

// arrange fits the columns into a width, if that is not 0. Those that no shrinking makes room for go on further lines.
func (t *table) arrange(wanted []int, width int) (lines [][]column) {
	var columns []column
	for i, w := range wanted {
		columns = append(columns, column{i, w})
	}
	for room := width; len(columns) > 0; room = max(1, width-foldIndent) {
		n := len(columns)
		line, fits := t.shrink(columns, room)
		for !fits && n > 1 {
			n--
			line, fits = t.shrink(columns[:n], room)
		}
		lines, columns = append(lines, line), columns[n:]
	}
	return lines
}

// shrink narrows the widest text columns until all fit in a line, if that has a width.
func (t *table) shrink(wanted []column, line int) (columns []column, fits bool) {
	columns, total := slices.Clone(wanted), 0
	for _, c := range columns {
		total += columnGap + c.width
	}
	for ; line > 0 && total > line; total-- {
		var widest *column
		for i, c := range columns {
			canShrink := !t.keepsText && t.isText(c.index) && c.width > narrowestText
			if canShrink && (widest == nil || c.width > widest.width) {
				widest = &columns[i]
			}
		}
		if widest == nil {
			return columns, false
		}
		widest.width--
	}
	return columns, true
}

// shorten fits text into a width. A function's name loses its import path and
// then its beginning; other text loses its middle.
func shorten(text string, width int) string {
	keep := width / 2
	if runewidth.StringWidth(text) > width && !strings.Contains(text, " ") && stack.Package(text) != "" {
		text, keep = stack.Short(text), 0
	}
	excess := runewidth.StringWidth(text) - width
	if excess <= 0 {
		return text
	}
	head := runewidth.Truncate(text, keep, "")
	return head + runewidth.TruncateLeft(text[len(head):], excess+1, "…")
}

package report

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/goscope/goscope/internal/gofunc"
)

// Terminal describes where text goes. Its zero value suits a file or a pipe:
// no name is shortened, and there are no escape sequences.
type Terminal struct {
	Width int
	Bold  bool
}

// page collects text for a terminal.
type page struct {
	Terminal
	text strings.Builder
}

func (p *page) writeTo(w io.Writer) error {
	_, err := io.WriteString(w, p.text.String())
	return err
}

func (p *page) linef(format string, args ...any) {
	p.text.WriteString(strings.TrimRight(fmt.Sprintf(format, args...), " ") + "\n")
}

func (p *page) bold(s string) string {
	if !p.Bold {
		return s
	}
	return "\x1b[1m" + s + "\x1b[0m"
}

// heading begins a section. The note says what kind of time it shows.
func (p *page) heading(title, note string) {
	if p.text.Len() > 0 {
		p.linef("")
	}
	p.linef("%s  %s", p.bold(title), note)
}

// item writes text after a label, wrapped between words.
func (p *page) item(label, text string) {
	const indent = 12
	width := math.MaxInt
	if p.Width > 0 {
		width = max(p.Width-indent, 20)
	}
	line, prefix := "", p.bold(label)+strings.Repeat(" ", max(1, indent-len(label)))
	for word := range strings.FieldsSeq(text) {
		if line != "" && runewidth.StringWidth(line+word) > width {
			p.linef("%s%s", prefix, line)
			line, prefix = "", strings.Repeat(" ", indent)
		}
		line += word + " "
	}
	p.linef("%s%s", prefix, line)
}

// table lines up rows under a header. Cells are set to the right, except in the
// columns whose title ends in a space, which hold text and shrink to fit.
type table struct {
	header []string
	rows   [][]string
}

func newTable(header ...string) *table { return &table{header: header} }

func (t *table) add(cells ...string) { t.rows = append(t.rows, cells) }

func (t *table) isText(column int) bool { return strings.HasSuffix(t.header[column], " ") }

func (p *page) table(t *table) {
	const gap, narrowest = 2, 12
	rows := t.rows
	if strings.TrimSpace(strings.Join(t.header, "")) != "" {
		rows = append([][]string{t.header}, rows...)
	}
	widths, total := make([]int, len(t.header)), 0
	for i := range widths {
		for _, row := range rows {
			widths[i] = max(widths[i], runewidth.StringWidth(strings.TrimRight(row[i], " ")))
		}
		total += gap + widths[i]
	}
	for ; p.Width > 0 && total > p.Width; total-- {
		widest := -1
		for i, width := range widths {
			if t.isText(i) && width > narrowest && (widest < 0 || width > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			break
		}
		widths[widest]--
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(strings.Repeat(" ", gap))
			if t.isText(i) {
				line.WriteString(runewidth.FillRight(shorten(strings.TrimRight(cell, " "), widths[i]), widths[i]))
			} else {
				line.WriteString(runewidth.FillLeft(cell, widths[i]))
			}
		}
		p.linef("%s", line.String())
	}
}

// shorten fits a name into a width, giving up first its import path and then its middle.
func shorten(name string, width int) string {
	if runewidth.StringWidth(name) > width && !strings.Contains(name, " ") {
		name = gofunc.Short(name)
	}
	excess := runewidth.StringWidth(name) - width
	if excess <= 0 {
		return name
	}
	head := runewidth.Truncate(name, width/3, "")
	return head + runewidth.TruncateLeft(name[len(head):], excess+1, "…")
}

// sparkline draws values between 0 and top, one character each.
func sparkline(values []float64, top float64) string {
	levels := []rune("▁▂▃▄▅▆▇█")
	line := make([]rune, len(values))
	for i, v := range values {
		line[i] = levels[int(math.Round(min(1, v/top)*float64(len(levels)-1)))]
	}
	return string(line)
}

// bar draws a part of a whole. Any part above zero shows.
func bar(part, whole float64) string {
	const width = 30
	return strings.Repeat("█", int(math.Ceil(width*min(1, part/whole))))
}

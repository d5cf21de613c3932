package render

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/aclements/go-moremath/stats"
	"github.com/mattn/go-runewidth"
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

// note writes a remark under a row, wrapped between words.
func (p *page) note(text string) { p.item("", text) }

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
	switch {
	case p.Width == 0 || runewidth.StringWidth(title+"  "+note) <= p.Width:
		p.linef("%s  %s", p.bold(title), note)
	case note == "":
		p.linef("%s", p.bold(title))
	default:
		p.linef("%s", p.bold(title))
		p.hanging("  ", note)
	}
}

// say writes a sentence, wrapped between words.
func (p *page) say(text string) { p.hanging("", text) }

const labelWidth = 12

// item writes text after a label, wrapped between words.
func (p *page) item(label, text string) {
	p.wrap(p.bold(label)+strings.Repeat(" ", max(1, labelWidth-len(label))), labelWidth, text)
}

// chart writes a sparkline after a label. Where that is too wide, a character is the mean of several values.
func (p *page) chart(label string, values []float64, top float64) {
	if room := max(p.Width-labelWidth, 1); p.Width > 0 && len(values) > room {
		var means []float64
		for run := range slices.Chunk(values, (len(values)+room-1)/room) {
			means = append(means, stats.Mean(run))
		}
		values = means
	}
	p.item(label, sparkline(values, top))
}

// hanging writes text after a prefix, and goes on below its end.
func (p *page) hanging(prefix, text string) { p.wrap(prefix, len(prefix), text) }

func (p *page) wrap(prefix string, indent int, text string) {
	width := math.MaxInt
	if p.Width > 0 {
		width = max(p.Width-indent, 20)
	}
	line := ""
	for word := range strings.FieldsSeq(text) {
		if line != "" && runewidth.StringWidth(line+word) > width {
			p.linef("%s%s", prefix, line)
			line, prefix = "", strings.Repeat(" ", indent)
		}
		line += word + " "
	}
	p.linef("%s%s", prefix, line)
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

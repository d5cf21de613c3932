package render

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/aclements/go-moremath/stats"
	"github.com/mattn/go-runewidth"

	"github.com/goscope/goscope/internal/base/histogram"
	"github.com/goscope/goscope/internal/base/units"
)

// Terminal describes where text goes. Its zero value suits a file or a pipe:
// no name is shortened, and there are no escape sequences.
type Terminal struct {
	Width, Height int
	Bold          bool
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

// more says how many rows were left out, if any, and which flag shows them.
func (p *page) more(n int64, flag string) {
	if n > 0 {
		p.linef("  and %s more (%s)", units.Count(n), flag)
	}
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

type item struct{ label, text string }

// items writes some as a paragraph.
func (p *page) items(items []item) {
	if len(items) > 0 && p.text.Len() > 0 {
		p.linef("")
	}
	for _, one := range items {
		p.item(one.label, one.text)
	}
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

// histogram draws a bar for each bucket, whose bounds are in some format.
func (p *page) histogram(d *histogram.Distribution, counted string, bound func(time.Duration) string) {
	var most int64
	for _, b := range d.Buckets {
		most = max(most, b.Count)
	}
	t := newTable("from", "below", counted, " ")
	for _, b := range d.Buckets {
		t.add(bound(b.From), bound(b.To), units.Count(b.Count), bar(float64(b.Count), float64(most)))
	}
	p.table(t)
}

// onlyIf returns a part of some text, or "" where it does not apply.
func onlyIf(applies bool, text string) string {
	if applies {
		return text
	}
	return ""
}

func durations(times ...time.Duration) (cells []string) {
	for _, d := range times {
		cells = append(cells, units.Duration(d))
	}
	return cells
}

// bar draws a part of a whole. Any part above zero shows.
func bar(part, whole float64) string {
	const width = 30
	return strings.Repeat("█", int(math.Ceil(width*min(1, part/whole))))
}

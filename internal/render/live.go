package render

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/model"
	"github.com/goscope/goscope/internal/verdict"
)

// JSONLine writes a model as one line.
func JSONLine(w io.Writer, model any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(model)
}

// Live returns the lines of top's screen. The endpoints give up rows to fit a height.
func Live(now *model.Live, width, height int) []string {
	const fewestEndpoints = 3
	if now.LiveFigures == nil {
		p := &page{Terminal: Terminal{Width: width}}
		p.linef("%s  %s", now.Service, now.Time.Local().Format("15:04:05"))
		p.linef("")
		p.say("Waiting for the program: " + now.Waiting)
		return p.lines()
	}
	lines := liveLines(now, width, len(now.Endpoints))
	if excess := len(lines) - height; excess > 0 {
		return liveLines(now, width, max(fewestEndpoints, len(now.Endpoints)-excess-1))
	}
	return lines
}

func (p *page) lines() []string {
	return strings.Split(strings.TrimSuffix(p.text.String(), "\n"), "\n")
}

func liveLines(now *model.Live, width, endpoints int) []string {
	r := now.Report
	t := &text{
		page: page{Terminal: Terminal{Width: width}}, brevity: withOneFinding,
		Summary: r.Summary, Digest: r.Digest, Verdict: r.Verdict,
	}
	t.linef("%s  %s, the last %s, %s alive", now.Service, now.Time.Local().Format("15:04:05"),
		units.Duration(now.Duration), units.Plural(now.Goroutines, "goroutine"))
	if now.Answer != nil {
		t.say(now.Answer.Summary)
		t.linef("")
		t.item("Time", shares(partsOf(now.States), now.Answer.Time, math.MaxInt))
	}
	t.gcItems()
	t.liveEndpoints(now.Endpoints, endpoints)
	t.heading("Findings", onlyIf(len(now.Findings) == 0, "none"))
	for i, f := range now.Findings {
		t.findingLine(i+1, f)
		if i == 0 {
			t.hanging("     ", f.Summary)
		}
	}
	return t.lines()
}

func (t *text) liveEndpoints(all []model.LiveEndpoint, most int) {
	if len(all) == 0 {
		return
	}
	table := newTable(map[bool]string{true: "task ", false: "endpoint "}[t.isAbout(verdict.OfTasks)],
		"a second", "p50", "p99")
	for _, e := range all[:min(most, len(all))] {
		p50, p99 := "-", "not finished"
		if e.P99 > 0 {
			p50, p99 = atLeast(e.AtLeast.P50, e.P50), atLeast(e.AtLeast.P99, e.P99)
		}
		table.add(displayName(e.Name), fmt.Sprintf("%.1f", e.PerSecond), p50, p99)
	}
	t.linef("")
	t.table(table)
	t.more(int64(len(all)-most), "a taller terminal shows them")
}

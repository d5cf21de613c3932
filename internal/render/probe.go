package render

import (
	"io"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/capture/probe"
	"github.com/goscope/goscope/internal/model"
)

// Probe renders the calls that probes saw.
type Probe struct{ *probe.Result }

// WriteJSON writes the result as one object.
func (r Probe) WriteJSON(w io.Writer) error {
	return JSON(w, struct {
		Schema int `json:"schema"`
		*probe.Result
	}{model.Schema, r.Result})
}

// WriteText writes a row for each function that ran, and the details of the top ones.
func (r Probe) WriteText(w io.Writer, terminal Terminal, top int) error {
	p := &page{Terminal: terminal}
	p.heading("Calls", "wall time, during "+units.Duration(r.Duration))
	t := newTable("function ", "calls", "total", "p50", "p99", "max", "cost", "included")
	var idle []string
	for _, c := range r.Calls {
		name, count := plaintext.Clean(c.Func), units.Count(c.Count)
		cost, included := "-", "-"
		if c.Cost != nil {
			cost, included = units.Duration(c.Cost.PerCall), units.Duration(c.Cost.Included)
		}
		switch {
		case c.Distribution != nil:
			times := durations(c.Total, c.P50, c.P99, c.Max)
			t.add(slices.Concat([]string{name, count}, times, []string{cost, included})...)
			if c.Cost != nil && c.P50 < 2*c.Cost.Included {
				t.annotate("most calls are too short to time: their times are mainly the probes' own")
			}
		case c.Count+c.Unmatched > 0:
			t.add(name, count, "-", "-", "-", "-", cost, "-")
		default:
			idle = append(idle, name)
			continue
		}
		if len(c.InlinedInto) > 0 {
			t.annotate("also inlined, and those calls are not counted")
		}
		if c.Incomplete > 0 {
			t.annotate(units.Plural(c.Incomplete, "call") +
				" not seen to return (still running, a panic or Goexit), and not timed")
		}
		if c.Unmatched > 0 {
			t.annotate(units.Plural(c.Unmatched, "return") +
				" without a known start (before the probing, or too many open calls), and not timed")
		}
	}
	if len(t.rows) > 0 {
		p.table(t)
	}
	if len(idle) > top {
		idle = append(idle[:top], units.Count(len(idle)-top)+" more")
	}
	if len(idle) > 0 {
		p.hanging("  ", "No call seen of "+strings.Join(idle, ", ")+". An inlined call passes no probe.")
	}
	if len(t.rows) > 0 {
		p.hanging("  ", "Probes add their cost to each call. "+
			"The times hold the included part, and the whole cost of any probed call inside.")
	}
	for _, c := range r.Calls[:min(top, len(r.Calls))] {
		if c.Distribution != nil {
			p.probedCalls(c)
		}
	}
	return p.writeTo(w)
}

func (p *page) probedCalls(c probe.Calls) {
	p.heading(plaintext.Clean(c.Func), "calls by duration")
	p.histogram(c.Distribution, "calls", units.Duration)
	p.linef("")
	t := newTable("slowest", "began at")
	for _, call := range c.Slowest {
		t.add(units.Duration(call.Duration), call.Start.Round(time.Microsecond).String())
	}
	p.table(t)
}

package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/analysis/request"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/model"
)

type requestText struct {
	page
	*request.Request
	top      int
	anyRough bool
}

// Request writes the report on a request for a person to read.
func Request(w io.Writer, r *model.Request, opts TextOptions) error {
	// More could not be shown, and would overflow when it is multiplied.
	top := min(opts.Top, len(r.Request.Spans)+len(r.Request.Path.Parts))
	t := &requestText{page: page{Terminal: opts.Terminal}, Request: r.Request, top: top}
	t.title()
	t.spans()
	t.parts()
	t.steps()
	if t.anyRough {
		t.hanging("  ~ ", "too few CPU samples to say where the span ran: "+
			"the time may belong to another function, often one that this calls")
	}
	t.linef("")
	t.linef("More: %s", strings.TrimSpace(fmt.Sprintf("goscope view -trace-id %s %s", t.TraceID, opts.arguments())))
	return t.writeTo(w)
}

func (t *requestText) title() {
	facts := fmt.Sprintf("%s, %s in %s", atLeast(t.Incomplete, t.Duration), units.Plural(len(t.Spans), "span"),
		units.Plural(len(t.Recordings), "recording"))
	t.heading("Request "+t.TraceID.String(), facts)
	if !t.Start.IsZero() {
		t.item("Began", t.Start.Format("2006-01-02 15:04:05.000 UTC"))
	}
	if len(t.Path.Parts) > 0 {
		t.item("States", sharesOf(t.Path.States, t.Duration))
		t.item("Services", sharesOf(t.Path.Services, t.Duration))
	}
}

func atLeast(cut bool, d time.Duration) string { return onlyIf(cut, "at least ") + units.Duration(d) }

// sharesOf leaves out what is below half a percent.
func sharesOf(times map[string]time.Duration, whole time.Duration) string {
	parts := slices.DeleteFunc(partsOf(times), func(p part) bool { return p.time < whole/200 })
	return shares(parts, whole, len(parts))
}

func (t *requestText) spans() {
	const deepestIndent = 12
	t.heading("Spans", "wall time, and each one's own part of the critical path")
	table := newTable("start", "time", "on path", "service ", "span ").withExtra("time by state ")
	shown := t.spansToShow(8 * t.top)
	for _, s := range shown {
		onPath, byState := "-", stateShares(s.States, 2)
		if s.OnPath > 0 {
			onPath = units.Duration(s.OnPath)
		}
		table.add(units.Duration(s.Start), atLeast(s.Cut != "", s.Duration), onPath, s.Service,
			strings.Repeat("  ", min(s.Depth, deepestIndent))+displayName(s.Name), byState)
		if s.Cut != "" {
			table.annotate("cut by the " + s.Cut + " of its recording")
		}
		if s.Queued >= max(t.Duration/100, time.Millisecond) {
			table.annotate("the call arrived " + units.Duration(s.Queued) + " before this span began")
		}
		if s.Unrecorded >= max(t.Duration/100, time.Millisecond) {
			table.annotate("waits " + units.Duration(s.Unrecorded) + " for something in no recording")
		}
		if s.Depth == 0 && s != t.Spans[0] {
			table.annotate("its parent is in no recording")
		}
	}
	t.table(table)
	t.more(int64(len(t.Spans)-len(shown)), "-top")
}

// spansToShow keeps those with most of the path, then the longest, and all above them.
func (t *requestText) spansToShow(most int) (shown []*request.Span) {
	ranked := slices.Clone(t.Spans)
	slices.SortStableFunc(ranked, func(a, b *request.Span) int {
		return cmp.Or(cmp.Compare(b.OnPath, a.OnPath), cmp.Compare(b.Duration, a.Duration))
	})
	wanted := map[string]bool{}
	for _, s := range ranked[:min(most, len(ranked))] {
		wanted[s.ID] = true
	}
	for _, s := range slices.Backward(t.Spans) {
		if wanted[s.ID] {
			shown, wanted[s.Parent] = append(shown, s), true
		}
	}
	slices.Reverse(shown)
	return shown
}

func (t *requestText) parts() {
	t.heading("Critical path", "the "+units.Duration(t.Duration)+" of the request, by what it was waiting for or doing")
	table := newTable("time", "share", "state ", "service ", "span ", "function ").withExtra(" ")
	shown, rest := t.Path.Parts[:min(2*t.top, len(t.Path.Parts))], t.Duration
	for _, p := range shown {
		table.add(units.Duration(p.Time), units.Share(p.Time, t.Duration), p.State, p.Service, displayName(p.Span),
			t.function(p), p.FileLine())
		rest -= p.Time
	}
	if more := len(t.Path.Parts) - len(shown); more > 0 {
		table.add(units.Duration(rest), units.Share(rest, t.Duration), "", "", "", units.Count(more)+" more (-top)", "")
	}
	t.table(table)
}

func (t *requestText) function(p request.Part) string {
	t.anyRough = t.anyRough || p.Rough
	return onlyIf(p.Rough, "~") + p.Func
}

func (t *requestText) steps() {
	t.heading("Longest steps", "of the path, in order")
	table := newTable("start", "time", "state ", "service ", "span ", "function ").withExtra(" ")
	for _, s := range t.Path.Steps {
		table.add(units.Duration(s.Start), units.Duration(s.Time), s.State, s.Service, displayName(s.Span),
			t.function(s.Part), s.FileLine())
	}
	t.table(table)
}

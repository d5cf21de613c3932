package gc

import (
	"cmp"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/base/histogram"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Pauses are the times that the world was stopped for one reason.
type Pauses struct {
	Reason string `json:"reason"`
	Count  int64  `json:"count"`
	*histogram.Distribution
	LongestStart trace.Time  `json:"longest_start_ns"`
	LongestBy    stack.Place `json:"longest_by,omitzero"`
}

type cycleTimes struct {
	window trace.Window
	cycles int64
	active time.Duration
	pauses map[trace.NameID]*pauseTotals

	cycle, pause *trace.Event // the events that began those under way
}

type pauseTotals struct {
	lengths histogram.Histogram
	longest time.Duration
	start   trace.Time
	stack   trace.StackID
}

func newCycleTimes(window trace.Window) *cycleTimes {
	return &cycleTimes{window: window, pauses: map[trace.NameID]*pauseTotals{}}
}

func (a *cycleTimes) note(e *trace.Event) {
	switch e.Kind {
	case trace.GCBegin:
		a.cycle = new(*e)
	case trace.GCEnd:
		a.endCycle(e.Time)
	case trace.PauseBegin:
		a.endPause(e.Time)
		a.pause = new(*e)
	case trace.PauseEnd:
		a.endPause(e.Time)
	case trace.TraceEnd:
		a.endCycle(e.Time)
		a.endPause(e.Time)
	}
}

func (a *cycleTimes) endCycle(now trace.Time) {
	if a.cycle != nil && a.window.Touches(a.cycle.Time, now) {
		a.cycles++
		a.active += a.window.Overlap(a.cycle.Time, now)
	}
	a.cycle = nil
}

func (a *cycleTimes) endPause(now trace.Time) {
	begin := a.pause
	a.pause = nil
	if begin == nil || !a.window.Touches(begin.Time, now) {
		return
	}
	totals := a.pauses[begin.Name]
	if totals == nil {
		totals = new(pauseTotals)
		a.pauses[begin.Name] = totals
	}
	length := a.window.Overlap(begin.Time, now)
	totals.lengths.Add(length)
	if length >= totals.longest {
		totals.longest, totals.start, totals.stack = length, a.window.Clamp(begin.Time), begin.Stack
	}
}

func (a *cycleTimes) result(symbols trace.Symbols) []Pauses {
	list := []Pauses{}
	for name, totals := range a.pauses {
		list = append(list, Pauses{
			Reason: cmp.Or(symbols.Name(name), "unknown"),
			Count:  totals.lengths.Count(), Distribution: totals.lengths.Distribution(),
			LongestStart: totals.start, LongestBy: symbols.Stack(totals.stack).Place(),
		})
	}
	slices.SortFunc(list, func(a, b Pauses) int {
		return cmp.Or(cmp.Compare(b.Total, a.Total), cmp.Compare(a.Reason, b.Reason))
	})
	return list
}

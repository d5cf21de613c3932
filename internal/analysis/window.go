package analysis

import (
	"fmt"
	"math"
	"time"

	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/trace"
)

// Window is a stretch of a trace. A To of zero means up to the end.
type Window struct {
	From, To trace.Time
}

// bounded returns w with a To that can be compared with.
func (w Window) bounded() Window {
	if w.To == 0 {
		w.To = math.MaxInt64
	}
	return w
}

// within returns the part of a bounded window that a trace covers.
func (w Window) within(duration time.Duration) (Window, error) {
	if w.From > 0 && w.From >= duration {
		return w, fmt.Errorf("the window begins at %v, and the trace lasts only %s", w.From, units.Duration(duration))
	}
	return Window{w.From, min(w.To, duration)}, nil
}

// Length returns how long the window lasts.
func (w Window) Length() time.Duration { return w.To - w.From }

func (w Window) clamp(t trace.Time) trace.Time { return max(w.From, min(t, w.To)) }

// overlap returns how much of a span lies in the window.
func (w Window) overlap(from, to trace.Time) time.Duration {
	return max(0, min(to, w.To)-max(from, w.From))
}

func (w Window) touches(from, to trace.Time) bool { return from <= w.To && to >= w.From }

func (w Window) holds(from, to trace.Time) bool { return from >= w.From && to <= w.To }

// Cover returns the least window that holds both. The zero Window is empty.
func (w Window) Cover(other Window) Window {
	switch {
	case w == Window{}:
		return other
	case other == Window{}:
		return w
	}
	return Window{min(w.From, other.From), max(w.To, other.To)}
}

// Tally counts things that each take some time.
type Tally struct {
	Count int64
	Total time.Duration
	// Span lasts from the beginning of the first to the end of the last.
	Span Window
}

// add takes things in the order of their ends.
func (t *Tally) add(from, to trace.Time) {
	if t.Count == 0 || from < t.Span.From {
		t.Span.From = from
	}
	t.Count, t.Total, t.Span.To = t.Count+1, t.Total+to-from, to
}

// Merge adds another tally.
func (t *Tally) Merge(other Tally) {
	t.Count, t.Total, t.Span = t.Count+other.Count, t.Total+other.Total, t.Span.Cover(other.Span)
}

// Mean returns the time that one thing takes.
func (t Tally) Mean() time.Duration { return t.Total / time.Duration(max(1, t.Count)) }

package analysis

import (
	"fmt"
	"math"
	"time"

	"github.com/goscope/goscope/internal/trace"
	"github.com/goscope/goscope/internal/units"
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

func (w Window) length() time.Duration { return w.To - w.From }

func (w Window) clamp(t trace.Time) trace.Time { return max(w.From, min(t, w.To)) }

// overlap returns how much of a span lies in the window.
func (w Window) overlap(from, to trace.Time) time.Duration {
	return max(0, min(to, w.To)-max(from, w.From))
}

func (w Window) touches(from, to trace.Time) bool { return from <= w.To && to >= w.From }

func (w Window) holds(from, to trace.Time) bool { return from >= w.From && to <= w.To }

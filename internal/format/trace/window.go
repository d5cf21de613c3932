package trace

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/goscope/goscope/internal/base/units"
)

// Window is a stretch of a trace. A To of zero means up to the end.
type Window struct {
	From, To Time
}

// Bounded returns w with a To that can be compared with.
func (w Window) Bounded() Window {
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

// Clamp returns the moment in the window that is nearest to t.
func (w Window) Clamp(t Time) Time { return max(w.From, min(t, w.To)) }

// Overlap returns how much of a span lies in the window.
func (w Window) Overlap(from, to Time) time.Duration {
	return max(0, min(to, w.To)-max(from, w.From))
}

// Touches reports whether any of a span lies in the window.
func (w Window) Touches(from, to Time) bool { return from <= w.To && to >= w.From }

// Holds reports whether all of a span lies in the window.
func (w Window) Holds(from, to Time) bool { return from >= w.From && to <= w.To }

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

// ReadWindow is Read for consumers of a bounded window. It also returns the part of it that the trace covers.
// Without an index it reads to the end: the name of a group, or a region that spans the window, may only show later.
func ReadWindow(ctx context.Context, src Source, opts Options, window Window, start func() []Consumer) (*Info, Window,
	error) {
	r, err := newReading(ctx, src, opts)
	if err != nil {
		return nil, window, err
	}
	var info *Info
	if opts.Index != nil {
		info, err = r.readAround(window, start())
	} else {
		info, err = r.run(start)
	}
	if err != nil {
		return nil, window, err
	}
	window, err = window.within(info.Duration)
	return info, window, err
}

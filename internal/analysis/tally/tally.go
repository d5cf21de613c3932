// Package tally has the sums that analyses keep in bounded memory: times by state, weights by stack,
// levels over time, and the largest few of many.
package tally

import (
	"time"

	"github.com/goscope/goscope/internal/format/trace"
)

// Tally counts things that each take some time.
type Tally struct {
	Count int64
	Total time.Duration
	// Span lasts from the beginning of the first to the end of the last.
	Span trace.Window
}

// Add takes things in the order of their ends.
func (t *Tally) Add(from, to trace.Time) {
	if t.Count == 0 || from < t.Span.From {
		t.Span.From = from
	}
	t.Count++
	t.Total += to - from
	t.Span.To = to
}

// Merge adds another tally.
func (t *Tally) Merge(other Tally) {
	t.Count += other.Count
	t.Total += other.Total
	t.Span = t.Span.Cover(other.Span)
}

// Mean returns the time that one thing takes.
func (t Tally) Mean() time.Duration { return t.Total / time.Duration(max(1, t.Count)) }

// Ratio is 0 for nothing of nothing.
func Ratio(part, whole int64) float64 { return float64(part) / float64(max(1, whole)) }

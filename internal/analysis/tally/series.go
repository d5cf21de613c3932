package tally

import (
	"time"

	"github.com/goscope/goscope/internal/format/trace"
)

// Series is a figure over time, in at most 64 steps. The length of the trace is
// not known in advance, so steps double whenever it outgrows them.
type Series struct {
	start   trace.Time
	shift   uint // a step is 1<<shift nanoseconds
	values  [64]float64
	combine func(a, b float64) float64
}

// NewSums returns a series for [Series.Spread].
func NewSums(start trace.Time) Series {
	return Series{start: start, combine: func(a, b float64) float64 { return a + b }}
}

// NewPeaks returns a series for [Series.Hold].
func NewPeaks(start trace.Time) Series {
	return Series{start: start, combine: func(a, b float64) float64 { return max(a, b) }}
}

func (s *Series) step() time.Duration { return 1 << s.shift }

// index returns the step that holds t, which is not before the start.
func (s *Series) index(t trace.Time) int {
	for (t-s.start)>>s.shift >= time.Duration(len(s.values)) {
		var halved [len(s.values)]float64
		for i, v := range s.values {
			halved[i/2] = s.combine(halved[i/2], v)
		}
		s.values = halved
		s.shift++
	}
	return int((t - s.start) >> s.shift)
}

// Spread adds to each step the length of its overlap with a span.
func (s *Series) Spread(from, to trace.Time) {
	for i := s.index(to - 1); to > from; i-- {
		edge := max(from, s.start+time.Duration(i)<<s.shift)
		s.values[i] += float64(to - edge)
		to = edge
	}
}

// Hold records that a level lasted for a span.
func (s *Series) Hold(from, to trace.Time, level float64) {
	last := s.index(max(from, to-1))
	for i := s.index(from); i <= last; i++ {
		s.values[i] = max(s.values[i], level)
	}
}

// Edge returns when the step ends that holds a time.
func (s *Series) Edge(t trace.Time) trace.Time { return s.start + time.Duration(s.index(t)+1)<<s.shift }

// Steps returns the windows of the steps up to the end, and their values.
func (s *Series) Steps(end trace.Time) ([]trace.Window, []float64) {
	if end <= s.start {
		return nil, nil
	}
	windows := make([]trace.Window, s.index(end-1)+1)
	for i := range windows {
		from := s.start + time.Duration(i)*s.step()
		windows[i] = trace.Window{From: from, To: min(from+s.step(), end)}
	}
	return windows, s.values[:len(windows)]
}

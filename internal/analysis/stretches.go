package analysis

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/trace"
)

// Stretch is a part of the critical path that one call spends waiting for
// timers or the network, with the short breaks of a polling loop merged in.
type Stretch struct {
	Leg
	// First and Longest are the lengths of single waits.
	First, Longest time.Duration
	// WaiterSince is when the Waiter, if there is one, began to wait.
	WaiterSince trace.Time
}

type stretch struct {
	step
	tally          Tally
	first, longest time.Duration
}

// stretches finds the longest ones, in steps that come last first.
type stretches struct {
	open map[trace.StackID]*stretch
	best top[stretch]
}

const (
	stretchesKept = 4
	longestBreak  = 10 * time.Millisecond
)

func (f *stretches) add(s step) {
	if s.how&byTimer == 0 && s.state != trace.BlockedNetwork {
		return
	}
	open := f.open[s.stack]
	if open == nil {
		open = new(stretch)
		f.open[s.stack] = open
	}
	if open.tally.Count == 0 || open.tally.Span.From-s.To > longestBreak {
		f.close(open)
		*open = stretch{step: s}
	}
	open.tally.Merge(Tally{1, s.Length(), s.Window})
	open.first, open.longest = s.Length(), max(open.longest, s.Length())
}

func (f *stretches) close(s *stretch) {
	if s.tally.Count > 0 && f.best.wants(s.tally.Total) {
		f.best.add(stretchesKept, s.tally.Total, *s)
	}
}

func (f *stretches) result(w *walker) []Stretch {
	for _, s := range slices.SortedFunc(maps.Values(f.open), func(a, b *stretch) int { return cmp.Compare(a.From, b.From) }) {
		f.close(s)
	}
	return best(&f.best, stretchesKept, func(s *stretch) Stretch {
		return Stretch{w.export(s.leg, s.tally), s.first, s.longest, s.waiterSince}
	})
}

package history

import (
	"cmp"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/format/trace"
)

// Stretch is a stretch of a goroutine's history whose path may be wanted.
type Stretch struct {
	End    Moment
	Length time.Duration
	lot    uint32
}

// Window returns when the stretch was.
func (e *Stretch) Window() trace.Window {
	return trace.Window{From: e.End.Time - e.Length, To: e.End.Time}
}

// Sample is an even sample of any number of them.
type Sample struct {
	kept    []Stretch
	offered uint64
	halved  uint // how often the chance of being kept has been
}

// Add offers a stretch to a sample of at most so many.
func (s *Sample) Add(limit int, end Moment, length time.Duration) {
	// The draw is repeatable, and does not keep step with a program's own rhythm.
	s.offered++
	x := s.offered * 0x9e3779b97f4a7c15
	lot := uint32((x ^ x>>32) * 0xd6e8feb86659fd93 >> 32)
	if s.loses(lot) {
		return
	}
	s.kept = append(s.kept, Stretch{end, length, lot})
	if len(s.kept) > limit {
		s.halved++
		s.kept = slices.DeleteFunc(s.kept, func(e Stretch) bool { return s.loses(e.lot) })
	}
}

func (s *Sample) loses(lot uint32) bool { return uint64(lot)>>(32-s.halved) != 0 }

// ByLot returns the stretches in an order of which every start is an even sample too.
func (s *Sample) ByLot() []Stretch {
	slices.SortStableFunc(s.kept, func(a, b Stretch) int { return cmp.Compare(a.lot, b.lot) })
	return s.kept
}

// ByLength returns the stretches, shortest first.
func (s *Sample) ByLength() []Stretch {
	slices.SortStableFunc(s.kept, func(a, b Stretch) int { return cmp.Compare(a.Length, b.Length) })
	return s.kept
}

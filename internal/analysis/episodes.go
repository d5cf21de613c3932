package analysis

import (
	"cmp"
	"slices"
	"time"
)

// episode is a stretch of a goroutine's history whose path may be wanted.
type episode struct {
	end    moment
	length time.Duration
	lot    uint32
}

// window returns when the stretch was.
func (e *episode) window() Window { return Window{e.end.time - e.length, e.end.time} }

// episodes is an even sample of any number of them.
type episodes struct {
	kept    []episode
	offered uint64
	halved  uint // how often the chance of being kept has been
}

// add offers a stretch to a sample of at most so many.
func (s *episodes) add(limit int, end moment, length time.Duration) {
	// The draw is repeatable, and does not keep step with a program's own rhythm.
	s.offered++
	x := s.offered * 0x9e3779b97f4a7c15
	lot := uint32((x ^ x>>32) * 0xd6e8feb86659fd93 >> 32)
	loses := func(e episode) bool { return uint64(e.lot)>>(32-s.halved) != 0 }
	if e := (episode{end, length, lot}); !loses(e) {
		s.kept = append(s.kept, e)
		if len(s.kept) > limit {
			s.halved++
			s.kept = slices.DeleteFunc(s.kept, loses)
		}
	}
}

// ByLot returns the stretches in an order of which every start is an even sample too.
func (s *episodes) ByLot() []episode {
	slices.SortStableFunc(s.kept, func(a, b episode) int { return cmp.Compare(a.lot, b.lot) })
	return s.kept
}

// ByLength returns the stretches, shortest first.
func (s *episodes) ByLength() []episode {
	slices.SortStableFunc(s.kept, func(a, b episode) int { return cmp.Compare(a.length, b.length) })
	return s.kept
}

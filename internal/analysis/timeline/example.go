package timeline

import (
	"fmt"
	"maps"
	"slices"

	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Likeness describes the spans that would show something.
type Likeness struct {
	From, To trace.Time
	// Track is CyclesTrack or PausesTrack, or "" for any goroutine.
	Track string
	// Class is what the span must be, or Classes for any.
	Class Class
	// Func, if set, must be on a stack of the span. One that is at Line of it is better than any other.
	Func string
	Line int64
	// HoldsLock asks for a span in which the goroutine keeps another from a lock, which it unlocks within Func.
	HoldsLock bool
}

// Example is one such span.
type Example struct {
	Track string     `json:"track"`
	Start trace.Time `json:"start_ns"`
	End   trace.Time `json:"end_ns"`
}

// seeker compares spans with a likeness.
type seeker struct {
	*Index
	Likeness
	closeness map[uint32]float64 // by stack
	best      *Example
	score     float64
}

// How close a stack is to a likeness. The share of the window that a span fills decides among equals.
const (
	unlike = iota
	atOneEnd
	inFunction
	atLine
)

// Example returns the span that best fills the window, among some of those that are alike, or nil.
func (x *Index) Example(like Likeness) (*Example, error) {
	s := &seeker{Index: x, Likeness: like, closeness: map[uint32]float64{}}
	for _, sixteenths := range []trace.Time{8, 4, 12, 2, 6, 10, 14, 1, 15} {
		if s.score < atLine {
			s.lookAround(like.From + (like.To-like.From)*sixteenths/16)
		}
	}
	if s.best == nil && like.HoldsLock { // the culprit may be a callee of the function that unlocks
		like.HoldsLock = false
		return x.Example(like)
	}
	return s.best, x.store.err()
}

func (s *seeker) lookAround(time trace.Time) {
	const perGroup, inAll = 64, 4000
	if s.Track != "" {
		s.look(s.Track, &actor{states: s.shared[s.Track]}, time)
		return
	}
	seen := 0
	for _, group := range slices.Sorted(maps.Keys(s.lists[Goroutines])) {
		// A list begins with those that end first, which would crowd out the long-lived.
		for _, q := range []Search{{From: time, To: time}, {From: s.Duration}, {From: time, To: s.To}} {
			q.Limit = perGroup
			items, _, _ := s.Find(Goroutines, group, q)
			for i := 0; i < len(items) && seen < inAll; i, seen = i+1, seen+1 {
				s.look(fmt.Sprint("g", items[i].ID), s.actorOf(items[i], group), time)
			}
		}
	}
}

func (s *seeker) look(id string, g *actor, time trace.Time) {
	records, _ := g.states.around(s.store, time, time, len(g.states.blocks))
	marks, _ := g.marks.around(s.store, time, time, len(g.marks.blocks))
	for i := 1; i < len(records); i++ {
		r, next := records[i-1], records[i]
		fit := float64(min(next.time, s.To)-max(r.time, s.From)) / float64(max(next.time, s.To)-min(r.time, s.From))
		if r.tag == gap || s.Class != Classes && classOfSpan[r.tag] != s.Class || fit <= 0 {
			continue
		}
		closeness := s.closenessOfSpan(r, next, marks)
		if closeness == unlike || closeness+fit <= s.score {
			continue
		}
		found := &Example{id, r.time, next.time}
		if s.HoldsLock {
			found = s.hold(next.other, r.time, next.time)
		}
		if found != nil {
			s.best, s.score = found, closeness+fit
		}
	}
}

// closenessOfSpan goes by all that shows where a running goroutine was: both ends, and the CPU samples.
func (s *seeker) closenessOfSpan(r, next record, marks []record) float64 {
	if s.HoldsLock {
		if next.other == 0 || !s.waitsForLock(r) || s.closenessOf(next.detail) == unlike {
			return unlike
		}
		return atLine
	}
	atStart := s.closenessOf(r.stack)
	if r.tag != stateTag(trace.Running) {
		return atStart
	}
	// A run with just one end in the function may have spent no time there.
	atEnd := s.closenessOf(next.stack)
	closeness := max(min(atStart, atEnd), min(atOneEnd, max(atStart, atEnd)))
	for _, mark := range marks[lastAt(marks, r.time-1)+1 : lastAt(marks, next.time)+1] {
		if mark.tag == sampleMark {
			closeness = max(closeness, s.closenessOf(mark.stack))
		}
	}
	return closeness
}

func (s *seeker) closenessOf(id uint32) float64 {
	if s.Func == "" {
		return atLine
	}
	if _, known := s.closeness[id]; !known {
		frames := s.symbols.Stack(trace.StackID(id))
		isAtLine := func(f stack.Frame) bool { return f.Func == s.Func && (s.Line == 0 || f.Line == s.Line) }
		s.closeness[id] = unlike
		if slices.ContainsFunc(frames, isAtLine) {
			s.closeness[id] = atLine
		} else if frames.Has(s.Func) {
			s.closeness[id] = inFunction
		}
	}
	return s.closeness[id]
}

func (x *Index) waitsForLock(r record) bool {
	return r.tag == stateTag(trace.BlockedSync) && x.symbols.Stack(trace.StackID(r.stack)).WaitsForLock()
}

// hold returns the span in which a goroutine spent most of another's wait, since its own last wait for a lock.
func (s *seeker) hold(holder uint64, waited, unlocked trace.Time) (longest *Example) {
	g, err := s.goroutine(holder)
	if err != nil {
		return nil
	}
	records, _ := g.states.around(s.store, unlocked, unlocked, len(g.states.blocks))
	var most trace.Time
	for i := lastAt(records, unlocked-1); i >= 0 && i+1 < len(records) && !s.waitsForLock(records[i]); i-- {
		r, next := records[i], records[i+1]
		// Only what ends at the unlock, or stops within the function, is surely under the lock.
		if longest != nil && s.closenessOf(r.stack) == unlike {
			break
		}
		if length := min(next.time, unlocked) - max(r.time, waited); length > most && classOfSpan[r.tag] != Runnable {
			most, longest = length, &Example{fmt.Sprint("g", holder), r.time, next.time}
		}
	}
	return longest
}

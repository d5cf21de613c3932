package analysis

import (
	"time"

	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

// scope measures the time that goroutines spend in chosen tasks and regions.
// annotations tells it of every entry and exit; a nil scope ignores them.
//
// Two things only show after the fact: to whom a task was handed on, and that a
// region was open when the trace began. So a first pass, with surveying set,
// notes those for the second.
type scope struct {
	window         Window
	tasks, regions map[trace.NameID]bool // nil means no restriction
	surveying      bool

	handedOn, pooled taskSet
	olderRegions     map[uint64][]trace.NameID // by goroutine id
	live             []presence                // by slot
}

// taskSet is a bit set, 64 tasks to a word.
type taskSet map[trace.TaskID]uint64

func (set taskSet) add(id trace.TaskID)      { set[id/64] |= 1 << (id % 64) }
func (set taskSet) has(id trace.TaskID) bool { return set[id/64]>>(id%64)&1 != 0 }

type presence struct {
	tasks, regions int // how many chosen ones the goroutine is in
	since          trace.Time
	inside         time.Duration // since the last take
}

func (s *scope) contains(g slab.Slot) bool {
	p := slab.Grow(&s.live, g)
	return (s.tasks == nil || p.tasks > 0) && (s.regions == nil || p.regions > 0)
}

func (s *scope) catchUp(g slab.Slot, now trace.Time) *presence {
	if s.contains(g) {
		s.live[g].inside += s.window.overlap(s.live[g].since, now)
	}
	s.live[g].since = now
	return &s.live[g]
}

// take returns g's time in the scope since the last call.
func (s *scope) take(g slab.Slot, now trace.Time) time.Duration {
	p := s.catchUp(g, now)
	inside := p.inside
	p.inside = 0
	return inside
}

// forget must be called when g's slot becomes free.
func (s *scope) forget(g slab.Slot) { *slab.Grow(&s.live, g) = presence{} }

func (s *scope) inTask(g slab.Slot, name trace.NameID, now trace.Time, change int) {
	if s != nil && s.tasks[name] {
		s.catchUp(g, now).tasks += change
	}
}

func (s *scope) ownTask(g slab.Slot, id trace.TaskID, name trace.NameID, now trace.Time, change int) {
	if s != nil && !s.handedOn.has(id) {
		s.inTask(g, name, now, change)
	}
}

func (s *scope) inStint(g slab.Slot, id trace.TaskID, name trace.NameID, as role, now trace.Time, change int) {
	if s != nil && (as != helper || !s.pooled.has(id)) {
		s.inTask(g, name, now, change)
	}
}

func (s *scope) noteEnd(id trace.TaskID, handedOn, pooled bool) {
	if s == nil || !s.surveying {
		return
	}
	if handedOn {
		s.handedOn.add(id)
	}
	if pooled {
		s.pooled.add(id)
	}
}

func (s *scope) inRegion(g slab.Slot, name trace.NameID, now trace.Time, change int) {
	if s != nil && s.regions[name] {
		s.catchUp(g, now).regions += change
	}
}

func (s *scope) enterOlderRegions(g slab.Slot, id uint64) {
	if s != nil {
		for _, name := range s.olderRegions[id] {
			s.inRegion(g, name, 0, +1)
		}
	}
}

func (s *scope) leaveOlderRegion(g slab.Slot, id uint64, name trace.NameID, now trace.Time) {
	if s != nil && s.surveying {
		s.olderRegions[id] = append(s.olderRegions[id], name)
	}
	s.inRegion(g, name, now, -1)
}

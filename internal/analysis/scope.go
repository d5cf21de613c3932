package analysis

import (
	"time"

	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

// profileScope is the part of a goroutine's time that a profile covers.
type profileScope interface {
	// take returns how much of the span that a transition closes lies in the scope.
	take(e *trace.Event) time.Duration
	contains(g slab.Slot) bool
	// step is given every event, after the others.
	step(c *trace.Chunk, i int)
}

// wholeWindow is the scope of a profile that is not cut to tasks or regions.
type wholeWindow struct{ Window }

func (w wholeWindow) take(e *trace.Event) time.Duration { return w.overlap(e.Since(), e.Time) }
func (wholeWindow) contains(slab.Slot) bool             { return true }
func (wholeWindow) step(*trace.Chunk, int)              {}

// scope is the time that goroutines spend in the tasks and regions that a survey has chosen.
type scope struct {
	*survey
	filter  Filter
	tracker *annotations
	live    []presence // by slot
}

type presence struct {
	tasks, regions int // how many chosen ones the goroutine is in
	since          trace.Time
	inside         time.Duration // since the last take
}

func newScope(surveyed *survey, chosen Filter) *scope {
	s := &scope{survey: surveyed, filter: chosen}
	s.tracker = newAnnotations(s.window, s)
	return s
}

func (s *scope) contains(g slab.Slot) bool {
	p := slab.Grow(&s.live, g)
	return (s.filter.Task == "" || p.tasks > 0) && (s.filter.Region == "" || p.regions > 0)
}

func (s *scope) catchUp(g slab.Slot, now trace.Time) *presence {
	if s.contains(g) {
		s.live[g].inside += s.window.overlap(s.live[g].since, now)
	}
	s.live[g].since = now
	return &s.live[g]
}

func (s *scope) take(e *trace.Event) time.Duration {
	p := s.catchUp(e.G, e.Time)
	inside := p.inside
	p.inside = 0
	return inside
}

func (s *scope) step(c *trace.Chunk, i int) {
	s.tracker.step(c, i)
	switch e := &c.Events()[i]; e.Kind {
	case trace.GoFound:
		for _, name := range s.olderRegions[e.GoID()] {
			s.Works(e.G, InRegion, trace.NoTask, name, 0, +1)
		}
	case trace.GoExit, trace.GoCut:
		*slab.Grow(&s.live, e.G) = presence{}
	}
}

func (s *scope) Works(g slab.Slot, as role, task trace.TaskID, name trace.NameID, now trace.Time, change int) {
	switch {
	case as == InRegion:
		if s.regions[name] {
			s.catchUp(g, now).regions += change
		}
	case as == Owner && s.handedOn.has(task), as == helper && s.pooled.has(task):
	case s.tasks[name]:
		s.catchUp(g, now).tasks += change
	}
}

func (*scope) Closed(*instance) {}

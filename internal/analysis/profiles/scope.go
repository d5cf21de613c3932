package profiles

import (
	"time"

	"github.com/goscope/goscope/internal/analysis/filter"
	"github.com/goscope/goscope/internal/analysis/tasks"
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
type wholeWindow struct{ trace.Window }

func (w wholeWindow) take(e *trace.Event) time.Duration { return w.Overlap(e.Since(), e.Time) }
func (wholeWindow) contains(slab.Slot) bool             { return true }
func (wholeWindow) step(*trace.Chunk, int)              {}

// scope is the time that goroutines spend in the tasks and regions that a survey has chosen.
type scope struct {
	*survey
	filter  filter.Names
	chosen  taskSet
	tracker *tasks.Tracker
	live    []presence // by slot
}

type presence struct {
	tasks, regions int // how many chosen ones the goroutine is in
	since          trace.Time
	inside         time.Duration // since the last take
}

func newScope(surveyed *survey, chosen filter.Names) *scope {
	s := &scope{survey: surveyed, filter: chosen, chosen: taskSet{}}
	for _, set := range s.tasks {
		for word, bits := range set {
			s.chosen[word] |= bits
		}
	}
	s.tracker = tasks.NewTracker(s.window, s)
	return s
}

func (s *scope) contains(g slab.Slot) bool {
	p := slab.Grow(&s.live, g)
	return (s.filter.Task == "" || p.tasks > 0) && (s.filter.Region == "" || p.regions > 0)
}

func (s *scope) catchUp(g slab.Slot, now trace.Time) *presence {
	if s.contains(g) {
		s.live[g].inside += s.window.Overlap(s.live[g].since, now)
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
	s.tracker.Step(c, i)
	switch e := &c.Events()[i]; e.Kind {
	case trace.GoFound:
		for _, name := range s.olderRegions[e.GoID()] {
			s.Works(e.G, tasks.InRegion, trace.NoTask, name, 0, +1)
		}
	case trace.GoExit, trace.GoCut:
		*slab.Grow(&s.live, e.G) = presence{}
	}
}

func (s *scope) Works(g slab.Slot, as tasks.Role, task trace.TaskID, name trace.NameID, now trace.Time, change int) {
	switch {
	case as == tasks.InRegion:
		if _, isChosen := s.regions[name]; isChosen {
			s.catchUp(g, now).regions += change
		}
	case as == tasks.Owner && s.handedOn.has(task), as == tasks.Helper && s.pooled.has(task):
	case s.chosen.has(task):
		s.catchUp(g, now).tasks += change
	}
}

func (*scope) Closed(*tasks.Record) {}

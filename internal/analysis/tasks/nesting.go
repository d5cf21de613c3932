package tasks

import (
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

// RegionID numbers the regions that begin in a trace, from 1.
type RegionID uint64

// Nesting is told what lies inside what, as it happens. Whatever it is told has begun is later Closed.
// It is not told of the requests that the reader found, which nothing lies in.
type Nesting interface {
	BeginTask(task, parent trace.TaskID)
	// BeginRegion is given the innermost region of the same task that is open on the goroutine, or 0.
	BeginRegion(region, within RegionID, task trace.TaskID)
	// Log is given every log, the innermost region that is open on its
	// goroutine or 0, and the span that it names, if any.
	Log(log LogEntry, within RegionID, span SpanIDs)
}

// Nest tells a Nesting of an event, before the Tracker is given it.
func (a *Tracker) Nest(c *trace.Chunk, e *trace.Event, nesting Nesting) {
	switch e.Kind {
	case trace.TaskBegin:
		if _, isOpen := a.Task(e.Task()); !isOpen && e.Task() != trace.NoTask && e.Task() < trace.FirstRequest {
			nesting.BeginTask(e.Task(), e.Parent())
		}
	case trace.RegionBegin:
		within := a.innermostRegion(e.G, func(r *region) bool { return r.task == e.Task() })
		nesting.BeginRegion(a.lastRegion+1, within, e.Task())
	case trace.Log:
		within := a.innermostRegion(e.G, func(*region) bool { return true })
		nesting.Log(LogOf(c, e), within, SpanIn(c, e))
	}
}

func (a *Tracker) innermostRegion(g slab.Slot, match func(*region) bool) RegionID {
	t := a.workOf(g)
	if i := t.findRegion(match); i >= 0 {
		return t.regions[i].id
	}
	return 0
}

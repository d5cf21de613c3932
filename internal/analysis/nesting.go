package analysis

import (
	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/format/trace"
)

// RegionID numbers the regions that begin in a trace, from 1.
type RegionID uint64

// Nesting is told what lies inside what, as it happens. Whatever it is told has begun is later Closed.
type Nesting interface {
	BeginTask(task, parent trace.TaskID)
	// BeginRegion is given the innermost region of the same task that is open on the goroutine, or 0.
	BeginRegion(region, within RegionID, task trace.TaskID)
	// Log is given every log, the innermost region that is open on its goroutine or 0, and the span that it names, if any.
	Log(log LogEntry, within RegionID, span SpanIDs)
}

func (a *annotations) nestRegion(t *tracker, r *region) {
	a.lastRegion++
	r.id = a.lastRegion
	var within RegionID
	if i := t.findRegion(func(outer *region) bool { return outer != r && outer.task == r.task }); i >= 0 {
		within = t.regions[i].id
	}
	a.nesting.BeginRegion(r.id, within, r.task)
}

func (a *annotations) nestLog(e *trace.Event, message []byte) {
	var within RegionID
	if t := a.workers[e.G].tracker; t != nil && len(t.regions) > 0 {
		within = t.regions[len(t.regions)-1].id
	}
	log := LogEntry{e.Time, e.Task(), a.symbols.Name(e.Name), plaintext.Clean(string(message))}
	a.nesting.Log(log, within, spanOf([]LogEntry{log}))
}

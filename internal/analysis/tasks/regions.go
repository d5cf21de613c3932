package tasks

import (
	"slices"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

const (
	// MaxOpenRegions bounds what a goroutine that never ends its regions can cost.
	MaxOpenRegions = 10_000
	// regionSearch is how far out from the innermost region a match is looked for.
	regionSearch = 64
)

// region is an open region.
type region struct {
	name    trace.NameID
	id      RegionID
	task    trace.TaskID
	start   trace.Time
	stack   trace.StackID
	atStart tally.Sparse
	// At most one is set, in the outermost region of a task that is still open.
	contribution contributionID
	ownTask      slab.Slot // if the goroutine is the task's owner
}

// isShallowest reports whether the region of e is further out on its goroutine's
// stack than any of that name before. Only then can an end without a beginning
// be of a region from before the trace, and not a second call of End.
func (a *Tracker) isShallowest(t *work, e *trace.Event) bool {
	depth := a.symbols.Depth(e.Stack)
	if least, ok := t.shallowest[e.Name]; ok && least <= depth {
		return false
	}
	if t.shallowest == nil {
		t.shallowest = map[trace.NameID]int{}
	}
	t.shallowest[e.Name] = depth
	return true
}

func (t *work) findRegion(match func(*region) bool) int {
	for i := len(t.regions) - 1; i >= max(0, len(t.regions)-regionSearch); i-- {
		if match(&t.regions[i]) {
			return i
		}
	}
	return -1
}

func (a *Tracker) beginRegion(e *trace.Event) {
	t := a.open(e, trace.Running)
	if len(t.regions) == MaxOpenRegions {
		a.complain("too many regions were open on one goroutine to follow them all; "+
			"the oldest, such as %q, count as incomplete",
			t.regions[0].name, e.Time)
		a.abandonRegions(e.G, MaxOpenRegions/2, e.Time)
	}
	if a.live[e.G].older {
		a.isShallowest(t, e)
	}
	task := e.Task()
	joins := task != trace.NoTask && t.findRegion(func(r *region) bool { return r.task == task }) < 0
	t.regions = slices.Grow(t.regions, 1)[:len(t.regions)+1]
	r := &t.regions[len(t.regions)-1]
	a.lastRegion++
	r.id, r.name, r.task = a.lastRegion, e.Name, task
	r.start, r.stack = e.Time, e.Stack
	r.contribution, r.ownTask = 0, slab.None
	r.atStart.Set(&t.states)
	if joins {
		a.workInRegion(e, t, r)
	}
	a.observer.Works(e.G, InRegion, task, e.Name, e.Time, +1)
}

func (a *Tracker) endRegion(e *trace.Event) {
	t := a.workOf(e.G)
	switch i := t.findRegion(func(r *region) bool { return r.name == e.Name && r.task == e.Task() }); {
	case i >= 0:
		if i != len(t.regions)-1 {
			a.complain("region %q ended before a region inside it; regions should nest", e.Name, e.Time)
		}
		a.closeRegion(e.G, &t.regions[i], e.Time, true)
		t.regions = append(t.regions[:i], t.regions[i+1:]...)
	case a.live[e.G].older && len(t.regions) == 0 && a.isShallowest(t, e):
		a.observer.Closed(&Record{Name: e.Name, Older: true, Task: e.Task(), Goroutine: a.GoID(e.G), End: e.Time})
		a.observer.Works(e.G, InRegion, e.Task(), e.Name, e.Time, -1)
	default:
		a.complain("region %q was ended twice, or by a goroutine that did not begin it; that end is ignored", e.Name,
			e.Time)
	}
}

func (a *Tracker) closeRegion(g slab.Slot, r *region, now trace.Time, ended bool) {
	in := &a.closedRegion
	in.Name, in.Task, in.Region = r.name, r.task, r.id
	in.Goroutine, in.Stack, in.Start = a.GoID(g), r.stack, r.start
	in.End, in.Complete, in.Event = now, ended, a.event
	in.States = a.close(g, now, &r.atStart)
	if r.ownTask != slab.None {
		a.endOwnRegion(r, in.States, now)
	} else if r.contribution != 0 {
		a.endContribution(r.contribution, now)
	}
	a.observer.Closed(in)
	a.observer.Works(g, InRegion, r.task, r.name, now, -1)
}

// abandonRegions counts a goroutine's n outermost regions as incomplete.
func (a *Tracker) abandonRegions(g slab.Slot, n int, now trace.Time) {
	t := a.live[g].work
	for i := range n {
		a.closeRegion(g, &t.regions[i], now, false)
	}
	t.regions = slices.Delete(t.regions, 0, n)
}

package tasks

import (
	"slices"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

// others is the work of the goroutines other than a task's owner.
type others struct {
	byRole [helperInRegion + 1]tally.Sparse
	// started counts the owner's own go statements, and shared says that a helper
	// also served another of the owner's tasks. Both give a pool away.
	started int
	shared  bool
}

// contribution is a stretch of work for a task by a goroutine other than its owner.
type contribution struct {
	g, task slab.Slot
	role    Role
	atStart tally.Sparse
}

// contributionID is never reused, so it is safe to hold after the contribution has ended.
type contributionID uint64

// appendOpen appends an id to a list of ids in a table. Before the list would
// grow, it drops those that have left the table.
func appendOpen[ID ~uint64, T any](ids []ID, id ID, table *slab.Table[T]) []ID {
	if n := len(ids); n == cap(ids) && n >= 16 {
		ids = slices.DeleteFunc(ids, func(id ID) bool { return table.Find(uint64(id)) == slab.None })
		ids = slices.Grow(ids, len(ids))
	}
	return append(ids, id)
}

// inherit puts a new goroutine to work for its creator's innermost open task.
func (a *Tracker) inherit(e *trace.Event, creator *work) {
	join := func(id trace.TaskID, as Role) *task {
		s := a.tasks.Find(uint64(id))
		if s == slab.None {
			return nil
		}
		c := a.beginContribution(e, e.To, s, as)
		t := a.live[e.G].work
		t.inherited, t.inheritedAs, t.bornAs = id, as, c
		return a.tasks.At(s)
	}
	if n := len(creator.regions); n > 0 && join(creator.regions[n-1].task, certain) != nil {
		return
	}
	for n := len(creator.begun); n > 0; n-- {
		if t := join(creator.begun[n-1], Helper); t != nil {
			t.others.started++
			return
		}
		creator.begun = creator.begun[:n-1]
	}
	join(creator.inherited, creator.inheritedAs)
}

// noteService notes that g, which is not its owner, serves the task in slot s.
func (a *Tracker) noteService(g, s slab.Slot) {
	t := a.live[g].work
	if t == nil || t.inheritedAs != Helper {
		return
	}
	born := a.tasks.Find(uint64(t.inherited))
	if born == slab.None || born == s {
		return
	}
	served, own := a.tasks.At(s), a.tasks.At(born)
	if served.parent != t.inherited && served.ownerSerial == own.ownerSerial && own.others != nil {
		own.others.shared = true
	}
}

// workInRegion makes the region that e begins count toward its task.
func (a *Tracker) workInRegion(e *trace.Event, t *work, r *region) {
	switch s := a.tasks.Find(uint64(r.task)); {
	case s == slab.None:
	case a.tasks.At(s).ownerSerial == a.live[e.G].serial: // by far the commonest, and cheaper than a contribution
		r.ownTask = s
		a.observer.Works(e.G, certain, r.task, trace.NoName, e.Time, +1)
	case r.task != t.inherited:
		a.noteService(e.G, s)
		r.contribution = a.beginContribution(e, trace.Running, s, certain)
	case t.inheritedAs == Helper:
		r.contribution = a.beginContribution(e, trace.Running, s, helperInRegion)
	}
}

// endOwnRegion books a region of a task's owner, when either of the two ends.
func (a *Tracker) endOwnRegion(r *region, worked *tally.Sparse, now trace.Time) {
	// The task may have ended unnoticed, if the region lies deep under others.
	if t := a.tasks.At(r.ownTask); a.tasks.Find(uint64(r.task)) == r.ownTask {
		t.ownerRegions.Merge(worked)
		a.observer.Works(t.owner, certain, r.task, trace.NoName, now, -1)
	}
	r.ownTask = slab.None
}

func (a *Tracker) beginContribution(e *trace.Event, state trace.State, s slab.Slot, as Role) contributionID {
	t := a.tasks.At(s)
	if t.others == nil {
		t.others = new(others)
	} else if len(t.contributions) == 0 {
		*t.others = others{}
	}
	a.lastContribution++
	t.contributions = appendOpen(t.contributions, a.lastContribution, &a.contributions)
	c := a.contributions.At(a.contributions.Add(uint64(a.lastContribution)))
	c.g, c.task, c.role = e.G, s, as
	c.atStart.Set(&a.open(e, state).states)
	a.observer.Works(e.G, as, trace.TaskID(a.tasks.ID(s)), trace.NoName, e.Time, +1)
	return a.lastContribution
}

// endContribution does nothing if the contribution has ended already.
func (a *Tracker) endContribution(id contributionID, now trace.Time) {
	s := a.contributions.Find(uint64(id))
	if s == slab.None {
		return
	}
	c := a.contributions.At(s)
	t := a.tasks.At(c.task)
	t.others.byRole[c.role].Merge(a.close(c.g, now, &c.atStart))
	a.observer.Works(c.g, c.role, trace.TaskID(a.tasks.ID(c.task)), trace.NoName, now, -1)
	a.contributions.Remove(s)
}

package analysis

import (
	"slices"

	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

// crew is the work of the goroutines other than a task's owner.
type crew struct {
	byRole [helperInRegion + 1]ledger
	// started counts the owner's own go statements, and shared says that a helper
	// also served another of the owner's tasks. Both give a pool away.
	started int
	shared  bool
}

// stint is a stretch of work for a task by a goroutine other than its owner.
type stint struct {
	g, task slab.Slot
	role    role
	atStart ledger
}

// stintID is never reused, so it is safe to hold after the stint has ended.
type stintID uint64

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
func (a *annotations) inherit(e *trace.Event, creator *tracker) {
	join := func(id trace.TaskID, as role) *task {
		s := a.tasks.Find(uint64(id))
		if s == slab.None {
			return nil
		}
		stint := a.beginStint(e, e.To, s, as)
		t := a.workers[e.G].tracker
		t.inherited, t.inheritedAs, t.bornStint = id, as, stint
		return a.tasks.At(s)
	}
	if n := len(creator.regions); n > 0 && join(creator.regions[n-1].task, certain) != nil {
		return
	}
	for n := len(creator.begun); n > 0; n-- {
		if t := join(creator.begun[n-1], helper); t != nil {
			t.crew.started++
			return
		}
		creator.begun = creator.begun[:n-1]
	}
	join(creator.inherited, creator.inheritedAs)
}

// noteService notes that g, which is not its owner, serves the task in slot s.
func (a *annotations) noteService(g, s slab.Slot) {
	t := a.workers[g].tracker
	if t == nil || t.inheritedAs != helper {
		return
	}
	born := a.tasks.Find(uint64(t.inherited))
	if born == slab.None || born == s {
		return
	}
	served, own := a.tasks.At(s), a.tasks.At(born)
	if served.parent != t.inherited && served.ownerSerial == own.ownerSerial && own.crew != nil {
		own.crew.shared = true
	}
}

// workInRegion makes the region that e begins count toward its task.
func (a *annotations) workInRegion(e *trace.Event, t *tracker, r *region) {
	switch s := a.tasks.Find(uint64(r.task)); {
	case s == slab.None:
	case a.tasks.At(s).ownerSerial == a.workers[e.G].serial: // by far the commonest, and cheaper than a stint
		r.ownTask = s
		a.observer.Works(e.G, certain, r.task, a.tasks.At(s).name, e.Time, +1)
	case r.task != t.inherited:
		a.noteService(e.G, s)
		r.stint = a.beginStint(e, trace.Running, s, certain)
	case t.inheritedAs == helper:
		r.stint = a.beginStint(e, trace.Running, s, helperInRegion)
	}
}

// endOwnRegion books a region of a task's owner, when either of the two ends.
func (a *annotations) endOwnRegion(r *region, worked *ledger, now trace.Time) {
	// The task may have ended unnoticed, if the region lies deep under others.
	if t := a.tasks.At(r.ownTask); a.tasks.Find(uint64(r.task)) == r.ownTask {
		t.ownerRegions.merge(worked)
		a.observer.Works(t.owner, certain, r.task, t.name, now, -1)
	}
	r.ownTask = slab.None
}

func (a *annotations) beginStint(e *trace.Event, state trace.State, s slab.Slot, as role) stintID {
	t := a.tasks.At(s)
	if t.crew == nil {
		t.crew = new(crew)
	} else if len(t.stints) == 0 {
		*t.crew = crew{}
	}
	a.lastStint++
	t.stints = appendOpen(t.stints, a.lastStint, &a.stints)
	stint := a.stints.At(a.stints.Add(uint64(a.lastStint)))
	stint.g, stint.task, stint.role = e.G, s, as
	stint.atStart.set(&a.open(e, state).ledger)
	a.observer.Works(e.G, as, trace.TaskID(a.tasks.ID(s)), t.name, e.Time, +1)
	return a.lastStint
}

// endStint does nothing if the stint has ended already.
func (a *annotations) endStint(id stintID, now trace.Time) {
	s := a.stints.Find(uint64(id))
	if s == slab.None {
		return
	}
	stint := a.stints.At(s)
	t := a.tasks.At(stint.task)
	t.crew.byRole[stint.role].merge(a.close(stint.g, now, &stint.atStart))
	a.observer.Works(stint.g, stint.role, trace.TaskID(a.tasks.ID(stint.task)), t.name, now, -1)
	a.stints.Remove(s)
}

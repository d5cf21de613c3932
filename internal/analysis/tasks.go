package analysis

import (
	"slices"

	"github.com/goscope/goscope/internal/slab"
	"github.com/goscope/goscope/internal/trace"
)

const (
	// maxOpenTasks bounds the memory that a program which never ends its tasks can cost.
	maxOpenTasks = 200_000
	maxTaskLogs  = 10
)

// task is an open task. Its time by state is that of the goroutines that work for it:
//   - the one that begins it, if that one also ends it, and has not just handed it on;
//   - any that is in one of its regions;
//   - any that is started by a goroutine working for it.
type task struct {
	name             trace.NameID
	start            trace.Time
	stack            trace.StackID
	parent, previous trace.TaskID // previous is what the owner had begun before

	owner        slab.Slot
	ownerID      uint64
	ownerSerial  uint64
	ownerAtStart ledger
	ownerRegions ledger // counts instead of the owner's whole time if the task is handed on
	others       ledger
	stints       []stintID // some may have ended

	logs     []taskLog
	messages []byte
}

type taskLog struct {
	time     trace.Time
	category trace.NameID
	end      int // of its text in messages
}

// stint is a stretch of work for a task by a goroutine other than its owner.
type stint struct {
	g, task slab.Slot
	atStart ledger
}

// stintID is never reused, so it is safe to hold after the stint has ended.
type stintID uint64

func (a *annotations) beginTask(e *trace.Event) {
	if e.Task() == trace.NoTask || a.tasks.Find(uint64(e.Task())) != slab.None {
		return
	}
	if a.tasks.Len() == maxOpenTasks {
		a.abandonOldTasks(e.Time)
	}
	a.firstTask = min(a.firstTask, e.Task())
	owner := a.open(e, trace.Running)
	t := a.tasks.At(a.tasks.Add(uint64(e.Task())))
	t.name, t.start, t.stack, t.parent, t.previous = e.Name, e.Time, e.Stack, e.Parent(), owner.begun
	t.owner, t.ownerID, t.ownerSerial = e.G, a.workers[e.G].id, a.workers[e.G].serial
	t.ownerAtStart.set(&owner.ledger)
	t.ownerRegions.reset()
	t.others.reset()
	t.stints, t.logs, t.messages = t.stints[:0], t.logs[:0], t.messages[:0]
	owner.begun = e.Task()
	a.scope.ownTask(e.G, e.Task(), t.name, e.Time, +1)
}

func (a *annotations) endTask(e *trace.Event) {
	id := e.Task()
	if s := a.tasks.Find(uint64(id)); s != slab.None {
		byOwner := a.tasks.At(s).ownerSerial == a.workers[e.G].serial
		if !byOwner {
			a.scope.noteHandedOn(id)
		}
		a.closeTask(s, e.Time, true, byOwner)
		return
	}
	// Ids rise, so a later one than the first is a task that is ended again.
	if id < a.firstTask && id != trace.NoTask && !a.olderTasks[id] {
		if len(a.olderTasks) < maxOpenTasks {
			a.olderTasks[id] = true
		}
		a.record(&a.taskTotals, olderName, &instance{task: id, goroutine: a.workers[e.G].id, end: e.Time})
	}
}

func (a *annotations) closeTask(s slab.Slot, now trace.Time, ended, byOwner bool) {
	t, id := a.tasks.At(s), trace.TaskID(a.tasks.ID(s))
	for _, stint := range t.stints {
		a.endStint(stint, now)
	}
	var in instance // filled field by field, which spares a copy
	in.task, in.parent, in.goroutine, in.stack = id, t.parent, t.ownerID, t.stack
	in.start, in.end, in.complete = t.start, now, ended
	in.ledger, in.logs, in.messages = &t.ownerRegions, t.logs, t.messages
	if owner := &a.workers[t.owner]; owner.serial == t.ownerSerial && owner.tracker.open > 0 {
		if whole := a.close(t.owner, now, &t.ownerAtStart); byOwner {
			in.ledger = whole
		}
		if i := owner.tracker.findRegion(func(r *region) bool { return r.ownTask == s }); i >= 0 {
			r := &owner.tracker.regions[i]
			var soFar ledger
			soFar.set(&r.atStart)
			soFar.setToGrowth(&owner.tracker.ledger)
			a.endOwnRegion(r, &soFar, now)
		}
		if owner.tracker.begun == id {
			owner.tracker.begun = t.previous
		}
		a.scope.ownTask(t.owner, id, t.name, now, -1)
	}
	if len(t.stints) > 0 {
		in.ledger.merge(&t.others)
	}
	a.record(&a.taskTotals, t.name, &in)
	a.tasks.Remove(s)
}

// abandonOldTasks counts the older half of the open tasks as incomplete.
func (a *annotations) abandonOldTasks(now trace.Time) {
	ids := make([]uint64, 0, a.tasks.Len())
	for s := range a.tasks.Slots() {
		ids = append(ids, a.tasks.ID(s))
	}
	slices.Sort(ids)
	a.complain("too many tasks were open at once to follow them all; the oldest, such as one named %q, count as incomplete",
		a.tasks.At(a.tasks.Find(ids[0])).name, now)
	for _, id := range ids[:len(ids)/2] {
		a.closeTask(a.tasks.Find(id), now, false, false)
	}
}

// inherit puts a new goroutine to work for its creator's task, if that has one.
func (a *annotations) inherit(e *trace.Event, creator *tracker) {
	candidates := [...]trace.TaskID{trace.NoTask, creator.begun, creator.inherited}
	if n := len(creator.regions); n > 0 {
		candidates[0] = creator.regions[n-1].task
	}
	for _, id := range candidates {
		if s := a.tasks.Find(uint64(id)); s != slab.None {
			stint := a.beginStint(e, e.To, s)
			t := a.workers[e.G].tracker
			t.inherited, t.bornStint = id, stint
			return
		}
	}
}

// workInRegion makes the region that e begins count toward its task.
func (a *annotations) workInRegion(e *trace.Event, r *region) {
	switch s := a.tasks.Find(uint64(r.task)); {
	case s == slab.None:
	case a.tasks.At(s).ownerSerial != a.workers[e.G].serial:
		r.stint = a.beginStint(e, trace.Running, s)
	default: // by far the commonest, and cheaper than a stint
		r.ownTask = s
		a.scope.inTask(e.G, a.tasks.At(s).name, e.Time, +1)
	}
}

// endOwnRegion books a region of a task's owner, when either of the two ends.
func (a *annotations) endOwnRegion(r *region, worked *ledger, now trace.Time) {
	// The task may have ended unnoticed, if the region lies deep under others.
	if t := a.tasks.At(r.ownTask); a.tasks.Find(uint64(r.task)) == r.ownTask {
		t.ownerRegions.merge(worked)
		a.scope.inTask(t.owner, t.name, now, -1)
	}
	r.ownTask = slab.None
}

func (a *annotations) beginStint(e *trace.Event, state trace.State, s slab.Slot) stintID {
	t := a.tasks.At(s)
	if n := len(t.stints); n == cap(t.stints) && n >= 16 {
		t.stints = slices.DeleteFunc(t.stints, func(id stintID) bool { return a.stints.Find(uint64(id)) == slab.None })
		t.stints = slices.Grow(t.stints, len(t.stints))
	}
	a.lastStint++
	t.stints = append(t.stints, a.lastStint)
	stint := a.stints.At(a.stints.Add(uint64(a.lastStint)))
	stint.g, stint.task = e.G, s
	stint.atStart.set(&a.open(e, state).ledger)
	a.scope.inTask(e.G, t.name, e.Time, +1)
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
	t.others.merge(a.close(stint.g, now, &stint.atStart))
	a.scope.inTask(stint.g, t.name, now, -1)
	a.stints.Remove(s)
}

func (a *annotations) log(e *trace.Event, message []byte) {
	s := a.tasks.Find(uint64(e.Task()))
	if t := a.tasks.At(s); s != slab.None && len(t.logs) < maxTaskLogs && a.opts.Window.holds(e.Time, e.Time) {
		t.messages = append(t.messages, message...)
		t.logs = append(t.logs, taskLog{e.Time, e.Name, len(t.messages)})
	}
}

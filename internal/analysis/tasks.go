package analysis

import (
	"slices"

	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

const (
	// maxOpenTasks bounds the memory that a program which never ends its tasks can cost.
	maxOpenTasks = 200_000
	maxTaskLogs  = 10
)

// task is an open task. Its time by state is that of the goroutines that work
// for it, as docs/reference/report.md defines them. Whether its owner (the goroutine that
// began it) and the owner's helpers did only shows when it ends, so they are
// booked twice: whole, and by their regions alone.
type task struct {
	name   trace.NameID
	start  trace.Time
	stack  trace.StackID
	parent trace.TaskID

	owner        slab.Slot
	ownerID      uint64
	ownerSerial  uint64
	ownerAtStart ledger
	ownerRegions ledger

	stints []stintID // some may have ended
	crew   *crew     // good only while there are stints

	logs     []taskLog
	messages []byte
}

type taskLog struct {
	time     trace.Time
	category trace.NameID
	end      int // of its text in messages
}

// Begun is the beginning of a task.
type Begun struct {
	Parent    trace.TaskID
	Stack     trace.StackID
	Goroutine uint64
}

// Task returns how a task began, if it is open.
func (a *annotations) Task(id trace.TaskID) (b Begun, isOpen bool) {
	s := a.tasks.Find(uint64(id))
	t := a.tasks.At(s)
	return Begun{t.parent, t.stack, t.ownerID}, s != slab.None
}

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
	t.name, t.start, t.stack, t.parent = e.Name, e.Time, e.Stack, e.Parent()
	t.owner, t.ownerID, t.ownerSerial = e.G, a.workers[e.G].id, a.workers[e.G].serial
	t.ownerAtStart.set(&owner.ledger)
	t.ownerRegions.reset()
	t.stints, t.logs, t.messages = t.stints[:0], t.logs[:0], t.messages[:0]
	owner.begun = appendOpen(owner.begun, e.Task(), &a.tasks)
	a.observer.Works(e.G, Owner, e.Task(), t.name, e.Time, +1)
}

func (a *annotations) endTask(e *trace.Event) {
	id := e.Task()
	if s := a.tasks.Find(uint64(id)); s != slab.None {
		handedOn := a.tasks.At(s).ownerSerial != a.workers[e.G].serial
		if handedOn {
			a.noteService(e.G, s)
		}
		a.closeTask(s, e.Time, true, handedOn)
		return
	}
	// Ids rise, so a later one than the first is a task that is ended again.
	if id < a.firstTask && id != trace.NoTask && !a.olderTasks[id] {
		if len(a.olderTasks) < maxOpenTasks {
			a.olderTasks[id] = true
		}
		a.observer.Closed(&instance{IsTask: true, Name: olderName, Older: true, task: id, goroutine: a.GoID(e.G), end: e.Time})
	}
}

func (a *annotations) closeTask(s slab.Slot, now trace.Time, ended, handedOn bool) {
	t, id := a.tasks.At(s), trace.TaskID(a.tasks.ID(s))
	for _, stint := range t.stints {
		a.endStint(stint, now)
	}
	in := &a.closedTask
	in.Name, in.task, in.parent = t.name, id, t.parent
	in.goroutine, in.stack, in.start = t.ownerID, t.stack, t.start
	in.end, in.complete, in.Event = now, ended, a.event
	in.ledger, in.logs, in.messages = &t.ownerRegions, t.logs, t.messages
	if owner := &a.workers[t.owner]; owner.serial == t.ownerSerial && owner.tracker.open > 0 {
		if whole := a.close(t.owner, now, &t.ownerAtStart); !handedOn {
			in.ledger = whole
		}
		if i := owner.tracker.findRegion(func(r *region) bool { return r.ownTask == s }); i >= 0 {
			r := &owner.tracker.regions[i]
			var soFar ledger
			soFar.set(&r.atStart)
			soFar.setToGrowth(&owner.tracker.ledger)
			a.endOwnRegion(r, &soFar, now)
		}
		if begun := owner.tracker.begun; len(begun) > 0 && begun[len(begun)-1] == id {
			owner.tracker.begun = begun[:len(begun)-1]
		}
		a.observer.Works(t.owner, Owner, id, t.name, now, -1)
	}
	in.HandedOn = handedOn
	in.Pooled = handedOn && len(t.stints) > 0 && (t.crew.started > 1 || t.crew.shared)
	if len(t.stints) > 0 {
		helpers := helper
		if in.Pooled {
			helpers = helperInRegion
		}
		in.ledger.merge(&t.crew.byRole[certain])
		in.ledger.merge(&t.crew.byRole[helpers])
	}
	a.observer.Closed(in)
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

func (a *annotations) log(e *trace.Event, message []byte) {
	s := a.tasks.Find(uint64(e.Task()))
	if t := a.tasks.At(s); s != slab.None && len(t.logs) < maxTaskLogs && a.window.holds(e.Time, e.Time) {
		t.messages = append(t.messages, message...)
		t.logs = append(t.logs, taskLog{e.Time, e.Name, len(t.messages)})
	}
}

package tasks

import (
	"cmp"
	"slices"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

const (
	// MaxOpenTasks bounds the memory that a program which never ends its tasks can cost.
	MaxOpenTasks = 200_000
	maxTaskLogs  = 10
)

// task is an open task. Its time by state is that of the goroutines that work
// for it, as docs/reference/report.md defines them. Whether its owner (the goroutine that
// began it) and the owner's helpers did only shows when it ends, so they are
// booked twice: whole, and by their regions alone.
type task struct {
	name    trace.NameID
	start   trace.Time
	stack   trace.StackID
	parent  trace.TaskID
	request trace.Request
	handler trace.FrameID
	trips   []RoundTrips

	owner        slab.Slot
	ownerID      uint64
	ownerSerial  uint64
	ownerAtStart tally.Sparse
	ownerRegions tally.Sparse

	contributions []contributionID // some may have ended
	others        *others          // good only while there are contributions

	logs     []taskLog
	messages []byte
	moreLogs int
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
func (a *Tracker) Task(id trace.TaskID) (b Begun, isOpen bool) {
	s := a.tasks.Find(uint64(id))
	t := a.tasks.At(s)
	return Begun{t.parent, t.stack, t.ownerID}, s != slab.None
}

func (a *Tracker) beginTask(e *trace.Event) {
	if e.Task() == trace.NoTask || a.tasks.Find(uint64(e.Task())) != slab.None {
		return
	}
	if a.tasks.Len() == MaxOpenTasks {
		a.abandonOldTasks(e.Time)
	}
	a.firstTask = min(a.firstTask, e.Task())
	state := trace.Running
	if e.BeginsRunnable() {
		state = trace.Runnable
	}
	owner := a.open(e, state)
	t := a.tasks.At(a.tasks.Add(uint64(e.Task())))
	t.name, t.start, t.stack, t.parent = e.Name, e.Time, e.Stack, e.Parent()
	t.owner, t.ownerID, t.ownerSerial = e.G, a.live[e.G].id, a.live[e.G].serial
	t.ownerAtStart.Set(&owner.states)
	t.ownerRegions.Reset()
	t.contributions, t.logs, t.messages = t.contributions[:0], t.logs[:0], t.messages[:0]
	t.trips, t.request, t.handler, t.moreLogs = t.trips[:0], 0, 0, 0
	owner.begun = appendOpen(owner.begun, e.Task(), &a.tasks)
	a.observer.Works(e.G, Owner, e.Task(), trace.NoName, e.Time, +1)
}

func (a *Tracker) endTask(e *trace.Event) {
	id := e.Task()
	if s := a.tasks.Find(uint64(id)); s != slab.None {
		handedOn := a.tasks.At(s).ownerSerial != a.live[e.G].serial
		if handedOn {
			a.noteService(e.G, s)
		}
		t := a.tasks.At(s)
		t.name, t.request, t.handler = cmp.Or(e.Name, t.name), e.Request(), e.Handler()
		a.closeTask(s, e.Time, !t.request.Has(trace.Older|trace.Unfinished), handedOn)
		return
	}
	// Ids rise, so a later one than the first is a task that is ended again.
	if id < a.firstTask && id != trace.NoTask && !a.olderTasks[id] {
		if len(a.olderTasks) < MaxOpenTasks {
			a.olderTasks[id] = true
		}
		a.observer.Closed(&Record{
			IsTask: true, Name: olderName, Older: true, Task: id, Goroutine: a.GoID(e.G), End: e.Time,
		})
	}
}

func (a *Tracker) closeTask(s slab.Slot, now trace.Time, ended, handedOn bool) {
	t, id := a.tasks.At(s), trace.TaskID(a.tasks.ID(s))
	for _, c := range t.contributions {
		a.endContribution(c, now)
	}
	in := &a.closedTask
	in.Name, in.Task, in.parent = t.name, id, t.parent
	in.Goroutine, in.Stack, in.Start = t.ownerID, t.stack, t.start
	in.End, in.Complete, in.Event = now, ended, a.event
	in.States, in.logs, in.messages, in.moreLogs = &t.ownerRegions, t.logs, t.messages, t.moreLogs
	if owner := &a.live[t.owner]; owner.serial == t.ownerSerial && owner.work.open > 0 {
		if whole := a.close(t.owner, now, &t.ownerAtStart); !handedOn {
			in.States = whole
		}
		if i := owner.work.findRegion(func(r *region) bool { return r.ownTask == s }); i >= 0 {
			r := &owner.work.regions[i]
			var soFar tally.Sparse
			soFar.Set(&r.atStart)
			soFar.SetToGrowth(&owner.work.states)
			a.endOwnRegion(r, &soFar, now)
		}
		if begun := owner.work.begun; len(begun) > 0 && begun[len(begun)-1] == id {
			owner.work.begun = begun[:len(begun)-1]
		}
		a.observer.Works(t.owner, Owner, id, trace.NoName, now, -1)
	}
	in.HandedOn = handedOn
	in.Pooled = handedOn && len(t.contributions) > 0 && (t.others.started > 1 || t.others.shared)
	if len(t.contributions) > 0 {
		helpers := Helper
		if in.Pooled {
			helpers = helperInRegion
		}
		in.States.Merge(&t.others.byRole[certain])
		in.States.Merge(&t.others.byRole[helpers])
	}
	in.Request, in.Handler, in.Trips = t.request, t.handler, t.trips
	if t.request.Has(trace.Older) {
		in.Start = 0
	}
	if !t.request.Has(trace.Void) {
		a.observer.Closed(in)
	}
	a.tasks.Remove(s)
}

// abandonOldTasks counts the older half of the open tasks as incomplete.
func (a *Tracker) abandonOldTasks(now trace.Time) {
	ids := make([]uint64, 0, a.tasks.Len())
	for s := range a.tasks.Slots() {
		ids = append(ids, a.tasks.ID(s))
	}
	slices.Sort(ids)
	a.complain("too many tasks were open at once to follow them all; "+
		"the oldest, such as one named %q, count as incomplete",
		a.tasks.At(a.tasks.Find(ids[0])).name, now)
	for _, id := range ids[:len(ids)/2] {
		a.closeTask(a.tasks.Find(id), now, false, false)
	}
}

func (a *Tracker) log(e *trace.Event, message []byte) {
	s := a.tasks.Find(uint64(e.Task()))
	switch t := a.tasks.At(s); {
	case s == slab.None || !a.window.Holds(e.Time, e.Time) || e.Name == trace.NoName && len(message) == 0:
	case len(t.logs) == maxTaskLogs:
		t.moreLogs++
	default:
		t.messages = append(t.messages, message...)
		t.logs = append(t.logs, taskLog{e.Time, e.Name, len(t.messages)})
	}
}

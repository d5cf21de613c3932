// Package tasks follows the tasks and regions that a program marks, finds which goroutines work
// for each, and tells an [Observer].
package tasks

import (
	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Tracker follows user tasks and regions, and tells an observer. It has both because a
// region says which task a goroutine is working for.
type Tracker struct {
	window     trace.Window // for logs and warnings; an observer is told of all the trace
	observer   Observer
	symbols    *trace.Symbols
	event      int         // the index in its chunk of the event at hand
	live       []goroutine // by slot
	introduced uint64
	tracked    int // goroutines with something open

	tasks            slab.Table[task]
	contributions    slab.Table[contribution]
	lastContribution contributionID
	lastRegion       RegionID
	firstTask        trace.TaskID          // the lowest id begun in the trace
	olderTasks       map[trace.TaskID]bool // begun before the trace, and ended in it

	tripStacks    trace.PerStack[tripStack]
	startsWatcher trace.PerStack[bool]

	// These are filled in again for each that closes, so that none is allocated or copied.
	closedTask, closedRegion Record
	complaints               map[complaint]int
}

// goroutine is a live one. Its time is only booked while it has something open,
// so that goroutines without annotations cost nothing.
type goroutine struct {
	id     uint64
	serial uint64 // tells it from others that had its slot
	older  bool   // than the trace
	work   *work
}

type work struct {
	open   int // regions and contributions
	states tally.Sparse
	state  trace.State
	since  trace.Time

	regions []region
	// shallowest holds, for a goroutine older than the trace, the least depth of
	// stack at which it has begun or ended a region of each name.
	shallowest  map[trace.NameID]int
	begun       []trace.TaskID // some may have ended
	inherited   trace.TaskID
	inheritedAs Role
	bornAs      contributionID
	openTrip
}

// NewTracker returns a Tracker that has seen no event.
func NewTracker(window trace.Window, observer Observer) *Tracker {
	return &Tracker{
		window: window, observer: observer, closedTask: Record{IsTask: true},
		live: make([]goroutine, 1), tasks: slab.New[task](), contributions: slab.New[contribution](),
		firstTask: ^trace.NoTask, olderTasks: map[trace.TaskID]bool{}, complaints: map[complaint]int{},
		tripStacks:    trace.PerStack[tripStack]{Find: tripStackOf},
		startsWatcher: trace.PerStack[bool]{Find: stack.Stack.StartsConnectionWatcher},
	}
}

var annotationKinds = trace.Kinds(trace.GoFound, trace.GoCreate,
	trace.TaskBegin, trace.TaskEnd, trace.RegionBegin, trace.RegionEnd, trace.Log, trace.TraceEnd)

// Consume skips the transitions, which are most events, wherever nothing is open.
func (a *Tracker) Consume(c *trace.Chunk) {
	a.symbols = &c.Symbols
	events, next := c.Events(), 0
	for i, e := range c.Of(annotationKinds) {
		if a.tracked > 0 {
			a.follow(events[next:i])
		}
		a.annotate(c, i, e)
		next = i + 1
	}
	if a.tracked > 0 {
		a.follow(events[next:])
	}
}

// Step is Consume for one event, for a consumer that must keep pace with this one.
func (a *Tracker) Step(c *trace.Chunk, i int) {
	a.symbols = &c.Symbols
	if event := c.Events()[i : i+1]; annotationKinds.Has(event[0].Kind) {
		a.annotate(c, i, &event[0])
	} else if a.tracked > 0 {
		a.follow(event)
	}
}

// GoID returns the id of a live goroutine.
func (a *Tracker) GoID(g slab.Slot) uint64 { return a.live[g].id }

// follow books the time of the goroutines that have something open.
func (a *Tracker) follow(events []trace.Event) {
	for i := range events {
		e := &events[i]
		if e.Kind == trace.GoUnblock {
			a.endHeadWait(e.By())
		}
		if t := a.live[e.G].work; t != nil && t.open > 0 && trace.Transitions.Has(e.Kind) {
			a.followTrip(t, e)
			t.catchUp(e.Time)
			t.state = e.To
			if e.Kind == trace.GoExit || e.Kind == trace.GoCut {
				a.retire(e)
			}
		}
	}
}

func (a *Tracker) annotate(c *trace.Chunk, i int, e *trace.Event) {
	a.event = i
	switch e.Kind {
	case trace.GoFound, trace.GoCreate:
		a.introduce(e)
	case trace.TaskBegin:
		a.beginTask(e)
	case trace.TaskEnd:
		a.endTask(e)
	case trace.RegionBegin:
		a.beginRegion(e)
	case trace.RegionEnd:
		a.endRegion(e)
	case trace.Log:
		a.log(e, c.Message(e))
	case trace.TraceEnd:
		for s := range a.tasks.Slots() {
			a.closeTask(s, e.Time, false, false)
		}
	}
}

func (a *Tracker) introduce(e *trace.Event) {
	w := slab.Grow(&a.live, e.G)
	a.introduced++
	w.id, w.serial, w.older = e.GoID(), a.introduced, e.Kind == trace.GoFound
	if t := w.work; t != nil {
		t.shallowest, t.begun, t.inherited = nil, t.begun[:0], trace.NoTask
	}
	if w.older {
		return
	}
	a.endHeadWait(e.By())
	if creator := a.live[e.By()].work; creator != nil && creator.open > 0 &&
		!a.startsWatcher.Of(e.Stack, a.symbols) {
		a.inherit(e, creator)
	}
}

// open starts one more region or contribution on goroutine e.G, which has just entered
// state, and returns its work with its states up to date.
func (a *Tracker) open(e *trace.Event, state trace.State) *work {
	t := a.workOf(e.G)
	t.open++
	if t.open == 1 {
		t.states.Reset()
		t.openTrip = openTrip{}
		t.state, t.since = state, e.Time
		a.tracked++
	} else if e.Time != t.since {
		t.catchUp(e.Time)
	}
	return t
}

func (a *Tracker) workOf(g slab.Slot) *work {
	w := &a.live[g]
	if w.work == nil {
		w.work = new(work)
	}
	return w.work
}

// close ends a region or contribution, and turns the copy of the states from its start into its time by state.
func (a *Tracker) close(g slab.Slot, now trace.Time, atStart *tally.Sparse) *tally.Sparse {
	t := a.live[g].work
	if now != t.since {
		t.catchUp(now)
	}
	t.open--
	if t.open == 0 {
		a.tracked--
	}
	atStart.SetToGrowth(&t.states)
	return atStart
}

func (t *work) catchUp(now trace.Time) {
	if d := now - t.since; t.state != trace.NotExist && !t.states.AddToColumn(t.state, d) {
		t.states.AddNew(t.state, d)
	}
	t.since = now
}

// retire closes what a goroutine leaves open.
func (a *Tracker) retire(e *trace.Event) {
	w := &a.live[e.G]
	a.abandonRegions(e.G, len(w.work.regions), e.Time)
	a.endContribution(w.work.bornAs, e.Time)
	if w.work.open > 0 { // tasks that it began and that others must end
		w.work.open = 0
		a.tracked--
	}
}

package analysis

import (
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

// annotations follows user tasks and regions, and tells an observer. It has both because a
// region says which task a goroutine is working for.
type annotations struct {
	window     Window // for logs and warnings; an observer is told of all the trace
	observer   Observer
	symbols    *trace.Symbols
	event      int      // the index in its chunk of the event at hand
	workers    []worker // by slot
	introduced uint64
	tracked    int // workers with something open

	tasks      slab.Table[task]
	stints     slab.Table[stint]
	lastStint  stintID
	lastRegion RegionID
	firstTask  trace.TaskID          // the lowest id begun in the trace
	olderTasks map[trace.TaskID]bool // begun before the trace, and ended in it

	// These are filled in again for each that closes, so that none is allocated or copied.
	closedTask, closedRegion instance
	complaints               map[complaint]int
}

// worker is a goroutine. Its time is only booked while it has something open,
// so that goroutines without annotations cost nothing.
type worker struct {
	id      uint64
	serial  uint64 // tells it from others that had its slot
	older   bool   // than the trace
	tracker *tracker
}

type tracker struct {
	open   int // regions and stints
	ledger ledger
	state  trace.State
	since  trace.Time

	regions []region
	// shallowest holds, for a goroutine older than the trace, the least depth of
	// stack at which it has begun or ended a region of each name.
	shallowest  map[trace.NameID]int
	begun       []trace.TaskID // some may have ended
	inherited   trace.TaskID
	inheritedAs role
	bornStint   stintID
}

// newAnnotations returns a Tracker that has seen no event.
func newAnnotations(window Window, observer Observer) *annotations {
	return &annotations{
		window: window, observer: observer, closedTask: instance{IsTask: true},
		workers: make([]worker, 1), tasks: slab.New[task](), stints: slab.New[stint](),
		firstTask: ^trace.NoTask, olderTasks: map[trace.TaskID]bool{}, complaints: map[complaint]int{},
	}
}

var annotationKinds = trace.Kinds(trace.GoFound, trace.GoCreate,
	trace.TaskBegin, trace.TaskEnd, trace.RegionBegin, trace.RegionEnd, trace.Log, trace.TraceEnd)

// Consume skips the transitions, which are most events, wherever nothing is open.
func (a *annotations) Consume(c *trace.Chunk) {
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

// step is Consume for one event, for a consumer that must keep pace with this one.
func (a *annotations) step(c *trace.Chunk, i int) {
	if event := c.Events()[i : i+1]; annotationKinds.Has(event[0].Kind) {
		a.annotate(c, i, &event[0])
	} else if a.tracked > 0 {
		a.follow(event)
	}
}

// GoID returns the id of a live goroutine.
func (a *annotations) GoID(g slab.Slot) uint64 { return a.workers[g].id }

// follow books the time of the goroutines that have something open.
func (a *annotations) follow(events []trace.Event) {
	for i := range events {
		e := &events[i]
		if t := a.workers[e.G].tracker; t != nil && t.open > 0 && trace.Transitions.Has(e.Kind) {
			t.catchUp(e.Time)
			t.state = e.To
			if e.Kind == trace.GoExit || e.Kind == trace.GoCut {
				a.retire(e)
			}
		}
	}
}

func (a *annotations) annotate(c *trace.Chunk, i int, e *trace.Event) {
	a.symbols, a.event = &c.Symbols, i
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

func (a *annotations) introduce(e *trace.Event) {
	w := slab.Grow(&a.workers, e.G)
	a.introduced++
	w.id, w.serial, w.older = e.GoID(), a.introduced, e.Kind == trace.GoFound
	if t := w.tracker; t != nil {
		t.shallowest, t.begun, t.inherited = nil, t.begun[:0], trace.NoTask
	}
	if w.older {
		return
	}
	if creator := a.workers[e.By()].tracker; creator != nil && creator.open > 0 {
		a.inherit(e, creator)
	}
}

// open starts one more region or stint on goroutine e.G, which has just entered
// state, and returns its tracker with the ledger up to date.
func (a *annotations) open(e *trace.Event, state trace.State) *tracker {
	t := a.trackerOf(e.G)
	t.open++
	if t.open == 1 {
		t.ledger.reset()
		t.state, t.since = state, e.Time
		a.tracked++
	} else if e.Time != t.since {
		t.catchUp(e.Time)
	}
	return t
}

func (a *annotations) trackerOf(g slab.Slot) *tracker {
	w := &a.workers[g]
	if w.tracker == nil {
		w.tracker = new(tracker)
	}
	return w.tracker
}

// close ends a region or stint, and turns the copy of the ledger from its start into its time by state.
func (a *annotations) close(g slab.Slot, now trace.Time, atStart *ledger) *ledger {
	t := a.workers[g].tracker
	if now != t.since {
		t.catchUp(now)
	}
	t.open--
	if t.open == 0 {
		a.tracked--
	}
	atStart.setToGrowth(&t.ledger)
	return atStart
}

func (t *tracker) catchUp(now trace.Time) {
	if d := now - t.since; t.state != trace.NotExist && !t.ledger.addToColumn(t.state, d) {
		t.ledger.addNew(t.state, d)
	}
	t.since = now
}

// retire closes what a goroutine leaves open.
func (a *annotations) retire(e *trace.Event) {
	w := &a.workers[e.G]
	a.abandonRegions(e.G, len(w.tracker.regions), e.Time)
	a.endStint(w.tracker.bornStint, e.Time)
	if w.tracker.open > 0 { // tasks that it began and that others must end
		w.tracker.open = 0
		a.tracked--
	}
}

package trace

import (
	"slices"

	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/stack"
)

// indexer is the consumer that gives each checkpoint the events which open and close what lasts across it.
type indexer struct {
	*Index
	live  []indexedGoroutine // by slot
	tasks slab.Table[indexedTask]
	// recent has the last two events of each of those kinds, and the heap's size at the last two goals.
	recent     [TraceEnd][2]Event
	sizeAtGoal [2]Event
	telling    PerStack[telling]
	// isFull says that more was open than an index can follow.
	isFull bool
}

// life is what holds for all of a goroutine's life.
type life struct {
	birth Event
	// shows is the stack that tells most of what it runs.
	shows   StackID
	shownAt Time
	telling telling
	// elder is the nearest of those that led to its creation and have lived across a checkpoint.
	elder *life
}

type telling uint8

const (
	mayLackEntry telling = 1 + iota
	showsEntry
	servesProfiler
)

func tellingOf(s stack.Stack) telling {
	switch {
	case s.IsProfilers():
		return servesProfiler
	case len(s) > SurelyWhole || s.Entry() < 0:
		return 0
	case s.Has("runtime.asyncPreempt"):
		return mayLackEntry
	}
	return showsEntry
}

type indexedGoroutine struct {
	life
	// kept is the copy that checkpoints have, and next takes its transitions for them. Both may be nil.
	kept    *life
	next    *[]step
	regions []Event
	isLive  bool
}

type spanningGoroutine struct {
	*life
	// next has its transitions until it stops running. The first may be from before the checkpoint.
	next *[]step
}

// step is an event after a checkpoint, with the goroutine that caused it or else its nearest elder.
type step struct {
	Event
	by *life
}

type indexedTask struct {
	begin Event
	owner uint64
	kept  *spanningTask
}

type spanningTask struct {
	begin Event
	owner uint64
	end   step
}

// mostIndexed bounds the open tasks and regions, and the ends that have no beginning. A trace with more gets no index.
const mostIndexed = 100_000

func newIndexer(x *Index) *indexer {
	x.every = 1
	return &indexer{
		Index: x, live: make([]indexedGoroutine, 1), tasks: slab.New[indexedTask](),
		telling: PerStack[telling]{Find: tellingOf},
	}
}

func (x *indexer) Consume(c *Chunk) {
	if x.isFull {
		return
	}
	if c.begins != nil {
		x.complete(c.begins)
	}
	Warm(x.live, c)
	events := c.Events()
	for i := range events {
		e := &events[i]
		if !Transitions.Has(e.Kind) {
			x.note(e)
		} else if g := &x.live[e.G]; g.next != nil || e.Kind == GoExit {
			x.follow(g, e)
		}
		if g := &x.live[e.StackOwner()]; x.telling.Of(e.Stack, &c.Symbols) > g.telling {
			x.see(g, e, &c.Symbols)
		}
	}
	if len(events) > 0 {
		x.begun[len(x.begun)-1].To = events[len(events)-1].Time
	}
}

func (x *indexer) see(g *indexedGoroutine, e *Event, symbols *Symbols) {
	if e.Kind == CPUSample && !symbols.Stack(e.Stack).Has("runtime.goexit") {
		return // its bottom may be cut off
	}
	g.shows, g.shownAt, g.telling = e.Stack, e.Time, x.telling.Of(e.Stack, symbols)
	if g.kept != nil {
		*g.kept = g.life
	}
}

func (x *indexer) follow(g *indexedGoroutine, e *Event) {
	const most = 8
	if e.Kind == GoExit || e.Kind == GoCut {
		g.next, g.isLive = nil, false
		return
	}
	next := step{Event: *e}
	if e.Kind == GoUnblock || e.Kind == GoResume {
		next.by = x.live[e.By()].keptOrElder()
	}
	*g.next = append(*g.next, next)
	if e.From == Running || len(*g.next) == most {
		g.next = nil
	}
}

func (g *indexedGoroutine) keptOrElder() *life {
	if g.kept != nil {
		return g.kept
	}
	return g.elder
}

func (x *indexer) note(e *Event) {
	switch e.Kind {
	case GoFound, GoCreate:
		g := slab.Grow(&x.live, e.G)
		g.life = life{birth: *e, elder: x.live[e.By()].keptOrElder()}
		g.kept, g.next, g.regions, g.isLive = nil, nil, g.regions[:0], true
	case CPUSample:
		x.hasSamples = true
	case HeapGoal:
		x.sizeAtGoal = [2]Event{x.sizeAtGoal[1], x.recent[HeapAlloc][1]}
		fallthrough
	case MaxProcs, PauseBegin, PauseEnd, GCBegin, GCEnd, HeapAlloc:
		x.recent[e.Kind] = [2]Event{x.recent[e.Kind][1], *e}
	case TaskBegin:
		x.beginTask(e)
	case TaskEnd:
		x.endTask(e)
	case RegionBegin:
		g := &x.live[e.G]
		g.regions = append(g.regions, *e)
		x.limit(len(g.regions))
	case RegionEnd:
		x.endRegion(e)
	}
}

func (x *indexer) beginTask(e *Event) {
	x.begun[len(x.begun)-1].add(e.Task())
	if id := uint64(e.Task()); x.tasks.Find(id) == slab.None {
		*x.tasks.At(x.tasks.Add(id)) = indexedTask{begin: *e, owner: x.live[e.G].birth.GoID()}
	}
	x.limit(x.tasks.Len())
}

func (x *indexer) limit(held int) { x.isFull = x.isFull || held > mostIndexed }

func (x *indexer) endTask(e *Event) {
	s := x.tasks.Find(uint64(e.Task()))
	if s == slab.None {
		// Ids rise, so a later one than the first is a task that is ended again.
		isBefore := func(ids taskIDs) bool { return ids.lowest[0] != NoTask && ids.lowest[0] <= e.Task() }
		if !slices.ContainsFunc(x.begun, isBefore) {
			x.noteOlderEnd(e)
		}
		return
	}
	if kept := x.tasks.At(s).kept; kept != nil {
		kept.end = step{*e, x.live[e.G].kept}
	}
	x.tasks.Remove(s)
}

func (x *indexer) endRegion(e *Event) {
	const search = 64
	g := &x.live[e.G]
	for i := len(g.regions) - 1; i >= max(0, len(g.regions)-search); i-- {
		if g.regions[i].Name == e.Name && g.regions[i].Task() == e.Task() {
			g.regions = append(g.regions[:i], g.regions[i+1:]...)
			return
		}
	}
	if g.birth.Kind == GoFound {
		x.noteOlderEnd(e)
	}
}

func (x *indexer) noteOlderEnd(e *Event) {
	x.olderEnds = append(x.olderEnds, step{*e, x.live[e.G].kept})
	x.limit(len(x.olderEnds))
}

// complete takes a checkpoint that all earlier events lead up to.
func (x *indexer) complete(c *checkpoint) {
	x.begun = append(x.begun, taskIDs{Window: Window{From: c.time() + 1}})
	for s := range x.live {
		g := &x.live[s]
		if !g.isLive {
			continue
		}
		if g.kept == nil {
			g.kept = new(g.life)
		}
		if g.next == nil {
			g.next = new([]step)
		}
		c.goroutines = append(c.goroutines, spanningGoroutine{g.kept, g.next})
		c.earlier = append(c.earlier, g.regions...)
	}
	for s := range x.tasks.Slots() {
		t := x.tasks.At(s)
		if t.kept == nil {
			t.kept = &spanningTask{begin: t.begin, owner: t.owner}
		}
		c.tasks = append(c.tasks, t.kept)
	}
	x.annotations.Store(int64(len(c.earlier) + len(c.tasks)))
	x.limit(len(c.earlier))
	for _, pair := range append(x.recent[:], x.sizeAtGoal) {
		for _, e := range pair {
			if e.Kind != GoFound { // there has been such an event
				e.G = slab.None
				c.earlier = append(c.earlier, e)
			}
		}
	}
}

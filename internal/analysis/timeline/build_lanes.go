package timeline

import (
	"fmt"
	"maps"
	"slices"

	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// lanes makes the tracks that are no goroutine's. It is a consumer of its own, so that another core can run it.
type lanes struct {
	store   *store
	live    []occupant // by slot
	procs   []*processor
	threads map[uint64]*lane
	older   amounts

	isPrograms trace.PerStack[bool]

	counts, heap, cycles, pauses trackWriter
}

type occupant struct {
	id           uint64
	proc, thread *lane
	// class is where the counts have it, and isOlder says that it has been there since before the trace.
	class   Class
	isOlder bool
}

// lane is the track of a processor or a thread.
type lane struct {
	trackWriter
	holder slab.Slot
}

type processor struct {
	lane
	thread *lane
}

func newLanes(s *store) *lanes {
	return &lanes{
		store: s, live: make([]occupant, 1), threads: map[uint64]*lane{},
		isPrograms: trace.PerStack[bool]{Find: stack.Stack.IsPrograms},
	}
}

func (l *lanes) Consume(c *trace.Chunk) {
	events := c.Events()
	for i := range events {
		if e := &events[i]; e.Kind <= trace.GoCut {
			l.change(e, &c.Symbols)
		} else if e.Kind < trace.TaskBegin {
			l.note(e, &c.Symbols)
		}
	}
}

func (l *lanes) change(e *trace.Event, symbols *trace.Symbols) {
	if e.Kind <= trace.GoCreate {
		g := slab.Grow(&l.live, e.G)
		g.id, g.class = e.GoID(), Classes
	}
	g := &l.live[e.G]
	class := l.countedAs(e, g, symbols)
	// A goroutine from before the trace may show up late, so it counts from the start instead.
	if e.Kind == trace.GoFound {
		l.older[class]++
	} else if class != g.class && e.Kind != trace.GoCut {
		l.counts.add(l.store, record{time: e.Time, tag: moveTag(g.class, class)})
	}
	g.class, g.isOlder = class, e.Kind == trace.GoFound
	l.occupy(e, g)
}

// countedAs leaves in Running, Collecting and InSyscall only those that keep a thread busy for the program.
func (l *lanes) countedAs(e *trace.Event, g *occupant, symbols *trace.Symbols) Class {
	switch class := classOfSpan[stateTag(e.To)]; {
	case class == Collecting && e.To.Blocked():
		return Plain
	case class != InSyscall:
		return class
	case e.From == trace.Syscall:
		return g.class
	case e.Stack != trace.NoStack && !l.isPrograms.Of(e.Stack, symbols):
		return Resting
	}
	return InSyscall
}

// occupy shows a goroutine's change on the processor and the thread that it has, or had.
func (l *lanes) occupy(e *trace.Event, g *occupant) {
	var proc, thread *lane
	if e.To == trace.SyscallBlocked {
		thread = g.thread
	} else if e.To.Executing() || e.To == trace.Syscall {
		proc, thread = g.proc, g.thread
		if e.Proc != trace.NoProc {
			p := l.processor(e.Proc)
			proc, thread = &p.lane, p.thread
		}
	}
	l.move(e, g.id, g.proc, proc)
	l.move(e, g.id, g.thread, thread)
	g.proc, g.thread = proc, thread
}

func (l *lanes) move(e *trace.Event, id uint64, old, now *lane) {
	if old != nil && old != now && old.holder == e.G {
		old.add(l.store, record{time: e.Time, tag: gap})
	}
	if now != nil {
		now.holder = e.G
		now.add(l.store, record{time: e.Time, tag: stateTag(e.To), other: id})
	}
}

func (l *lanes) processor(id trace.Proc) *processor {
	if int(id) >= len(l.procs) || l.procs[id] == nil {
		*slab.Grow(&l.procs, slab.Slot(id)) = new(processor)
	}
	return l.procs[id]
}

func (l *lanes) note(e *trace.Event, symbols *trace.Symbols) {
	r := record{time: e.Time, tag: gap}
	switch g := &l.live[e.G]; e.Kind {
	case trace.ProcStart:
		if id, known := e.Thread(); known {
			if l.threads[id] == nil {
				l.threads[id] = new(lane)
			}
			l.processor(e.Proc).thread = l.threads[id]
		}
	case trace.GoStack:
		if g.isOlder && g.class == InSyscall && !l.isPrograms.Of(e.Stack, symbols) {
			g.class = Resting
			l.older[InSyscall]--
			l.older[Resting]++
		}
	case trace.MaxProcs:
		for id := range trace.Proc(e.Value()) {
			l.processor(id)
		}
	case trace.PauseBegin:
		l.pauses.add(l.store, record{e.Time, pauseSpan, g.id, uint32(e.Stack), uint32(e.Name)})
	case trace.PauseEnd:
		l.pauses.add(l.store, r)
	case trace.GCBegin:
		l.cycles.add(l.store, record{e.Time, cycleSpan, g.id, uint32(e.Stack), 0})
	case trace.GCEnd:
		l.cycles.add(l.store, r)
	case trace.HeapAlloc, trace.HeapGoal:
		r.tag, r.other = setLevel+tag(e.Kind-trace.HeapAlloc), e.HeapBytes()
		l.heap.add(l.store, r)
	}
}

// finish gives the tracks to an index that has its duration.
func (l *lanes) finish(x *Index) {
	x.older, x.Processors, x.Threads = l.older, []string{}, []string{}
	l.cycles.add(l.store, record{time: x.Duration, tag: gap})
	l.pauses.add(l.store, record{time: x.Duration, tag: gap})
	for id, w := range map[string]*trackWriter{
		CountsTrack: &l.counts, HeapTrack: &l.heap, CyclesTrack: &l.cycles, PausesTrack: &l.pauses,
	} {
		x.shared[id] = w.finish(l.store)
	}
	for i, p := range l.procs {
		if id := fmt.Sprint("p", i); p != nil {
			x.shared[id], x.Processors = p.finish(l.store), append(x.Processors, id)
		}
	}
	for _, thread := range slices.Sorted(maps.Keys(l.threads)) {
		if id := fmt.Sprint("m", thread); len(l.threads[thread].data) > 0 {
			x.shared[id], x.Threads = l.threads[thread].finish(l.store), append(x.Threads, id)
		}
	}
}

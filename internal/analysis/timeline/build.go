// Package timeline is the index behind the viewer's timeline. It keeps every
// span in a temporary file, and answers for any window at a cost set by its pixels.
package timeline

import (
	"cmp"
	"context"
	"encoding/binary"

	"github.com/goscope/goscope/internal/analysis/groups"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

// Build reads a trace. The caller must close the index.
func Build(ctx context.Context, src trace.Source, opts trace.Options) (*Index, error) {
	s, err := newStore()
	if err != nil {
		return nil, err
	}
	var b *builder
	info, err := trace.Read(ctx, src, opts, func() []trace.Consumer {
		b = &builder{
			Index: &Index{store: s, shared: map[string]track{}}, grouper: groups.NewGrouper(),
			live:    make([]goroutine, 1),
			threads: map[uint64]*lane{}, open: slab.New[openTask](),
		}
		return []trace.Consumer{b}
	})
	if err == nil {
		err = b.finish(info)
	}
	if err != nil {
		_ = s.file.Close()
		return nil, err
	}
	return b.Index, nil
}

type builder struct {
	*Index
	grouper *groups.Grouper
	live    []goroutine // by slot
	procs   []*processor
	threads map[uint64]*lane
	scratch []byte

	counts, heap, cycles, pauses trackWriter
	open                         slab.Table[openTask]
	byOrigin, byTask, byRegion   []*directory
}

type goroutine struct {
	id           uint64
	start        trace.Time
	stack        trace.StackID
	states       trackWriter
	proc, thread *lane
	marks, wakes trackWriter
	regions      trackWriter
	inside       []openRegion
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

func (b *builder) Consume(c *trace.Chunk) {
	events := c.Events()
	for i := range events {
		e := &events[i]
		b.grouper.Observe(e, &c.Symbols)
		switch {
		case e.Kind <= trace.GoCut:
			b.change(e)
		case e.Kind >= trace.TaskBegin:
			b.annotate(c, e)
		default:
			b.note(e)
		}
	}
}

func (b *builder) change(e *trace.Event) {
	g := slab.Grow(&b.live, e.G)
	r := record{time: e.Time, tag: stateTag(e.To)}
	switch e.Kind {
	case trace.GoFound:
		g.id, g.start, g.stack = e.GoID(), 0, e.Stack
		r.time = 0
	case trace.GoCreate:
		g.id, g.start, g.stack = e.GoID(), e.Time, e.Entry()
		b.link(e, g, &r)
	case trace.GoUnblock, trace.GoResume:
		b.link(e, g, &r)
	default:
		g.stack = cmp.Or(e.Stack, g.stack)
	}
	r.stack = uint32(g.stack)
	g.states.add(b.store, r)

	// A goroutine from before the trace may show up late, so it counts from the start instead.
	if from, to := classOfSpan[stateTag(e.From)], classOfSpan[r.tag]; e.Kind == trace.GoFound {
		b.older[to]++
	} else if from != to && e.Kind != trace.GoCut {
		b.counts.add(b.store, record{time: e.Time, tag: moveTag(from, to)})
	}
	b.occupy(e, g)
	if e.Kind == trace.GoExit || e.Kind == trace.GoCut {
		b.retire(e, g)
	}
}

func (b *builder) link(e *trace.Event, g *goroutine, r *record) {
	if waker := &b.live[e.By()]; e.By() != slab.None {
		r.other, r.detail = waker.id, uint32(e.Stack)
		waker.wakes.add(b.store, record{time: e.Time, tag: wakeMark, other: g.id})
	}
}

// occupy shows a goroutine's change on the processor and the thread that it has, or had.
func (b *builder) occupy(e *trace.Event, g *goroutine) {
	var proc, thread *lane
	if e.To == trace.SyscallBlocked {
		thread = g.thread
	} else if e.To.Executing() || e.To == trace.Syscall {
		proc, thread = g.proc, g.thread
		if e.Proc != trace.NoProc {
			p := b.processor(e.Proc)
			proc, thread = &p.lane, p.thread
		}
	}
	for _, move := range [...][2]*lane{{g.proc, proc}, {g.thread, thread}} {
		if old := move[0]; old != nil && old != move[1] && old.holder == e.G {
			old.add(b.store, record{time: e.Time, tag: gap})
		}
		if now := move[1]; now != nil {
			now.holder = e.G
			now.add(b.store, record{time: e.Time, tag: stateTag(e.To), other: g.id})
		}
	}
	g.proc, g.thread = proc, thread
}

func (b *builder) processor(id trace.Proc) *processor {
	p := slab.Grow(&b.procs, slab.Slot(id))
	if *p == nil {
		*p = new(processor)
	}
	return *p
}

// retire stores a goroutine's tracks. Short ones, as most of millions are, then take no memory.
func (b *builder) retire(e *trace.Event, g *goroutine) {
	for len(g.inside) > 0 {
		b.leaveRegion(g, len(g.inside)-1, e.Time, true)
	}
	b.scratch = b.scratch[:0]
	for _, w := range [...]*trackWriter{&g.states, &g.marks, &g.wakes, &g.regions} {
		if w.long != nil {
			b.scratch = binary.AppendUvarint(b.scratch, uint64(len(b.long))<<1|1)
			b.long = append(b.long, w.finish(b.store))
		} else {
			b.scratch = append(binary.AppendUvarint(b.scratch, uint64(len(w.data))<<1), w.data...)
			w.reset()
		}
	}
	item := Item{
		ID: g.id, Start: g.start, End: e.Time, Incomplete: e.Kind == trace.GoCut, tracks: b.store.add(b.scratch),
	}
	directoryAt(&b.byOrigin, b.grouper.Retire(e)).add(b.store, item)
}

func directoryAt(list *[]*directory, i int) *directory {
	d := slab.Grow(list, slab.Slot(i))
	if *d == nil {
		*d = new(directory)
	}
	return *d
}

func (b *builder) note(e *trace.Event) {
	r := record{time: e.Time, tag: gap}
	switch g := &b.live[e.G]; e.Kind {
	case trace.GoStack:
		if g.stack == trace.NoStack { // it has waited here since before the trace
			g.stack = e.Stack
		}
	case trace.CPUSample:
		if e.G != slab.None {
			g.marks.add(b.store, record{time: e.Time, tag: sampleMark, stack: uint32(e.Stack)})
		}
	case trace.ProcStart:
		if id, known := e.Thread(); known {
			if b.threads[id] == nil {
				b.threads[id] = new(lane)
			}
			b.processor(e.Proc).thread = b.threads[id]
		}
	case trace.MaxProcs:
		for id := range trace.Proc(e.Value()) {
			b.processor(id)
		}
	case trace.PauseBegin:
		b.pauses.add(b.store, record{e.Time, pauseSpan, g.id, uint32(e.Stack), uint32(e.Name)})
	case trace.PauseEnd:
		b.pauses.add(b.store, r)
	case trace.GCBegin:
		b.cycles.add(b.store, record{e.Time, cycleSpan, g.id, uint32(e.Stack), 0})
	case trace.GCEnd:
		b.cycles.add(b.store, r)
	case trace.HeapAlloc, trace.HeapGoal:
		r.tag, r.other = setLevel+tag(e.Kind-trace.HeapAlloc), e.HeapBytes()
		b.heap.add(b.store, r)
	}
}

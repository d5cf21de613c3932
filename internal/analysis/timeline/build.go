// Package timeline is the index behind the viewer's timeline. It keeps every
// span in a temporary file, and answers for any window at a cost set by its pixels.
package timeline

import (
	"context"
	"encoding/binary"

	"github.com/goscope/goscope/internal/analysis/groups"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

// Build reads a trace. With an index in the options, the result may be of just a window.
// The caller must close it.
func Build(ctx context.Context, src trace.Source, opts trace.Options, window trace.Window) (*Index, error) {
	s, err := newStore()
	if err != nil {
		return nil, err
	}
	var b *builder
	window = window.Bounded()
	info, _, err := trace.ReadWindow(ctx, src, opts, window, func() []trace.Consumer {
		b = &builder{
			Index: &Index{store: s, until: window.To, shared: map[string]track{}}, grouper: groups.NewGrouper(),
			live: make([]goroutine, 1), open: slab.New[openTask](), lanes: newLanes(s),
		}
		return []trace.Consumer{b, b.lanes}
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

// builder makes the tracks of the goroutines, and the lists.
type builder struct {
	*Index
	lanes   *lanes
	grouper *groups.Grouper
	live    []goroutine // by slot
	scratch []byte

	open                       slab.Table[openTask]
	byOrigin, byTask, byRegion []*directory
}

type goroutine struct {
	id           uint64
	start        trace.Time
	stack        trace.StackID
	states       trackWriter
	marks, wakes trackWriter
	regions      trackWriter
	inside       []openRegion
}

func (b *builder) Consume(c *trace.Chunk) {
	trace.Warm(b.live, c)
	events := c.Events()
	for i := range events {
		e := &events[i]
		b.grouper.Observe(e, &c.Symbols)
		switch {
		case e.Kind <= trace.GoCut:
			b.change(e)
		case e.Kind >= trace.TaskBegin:
			b.annotate(c, e)
		case e.Kind <= trace.CPUSample:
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
		if e.Stack != trace.NoStack {
			g.stack = e.Stack
		}
	}
	r.stack = uint32(g.stack)
	g.states.add(b.store, r)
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
		ID: g.id, Start: g.start, End: e.Time, Incomplete: e.Kind == trace.GoCut, data: b.store.add(b.scratch),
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
	switch g := &b.live[e.G]; {
	case e.Kind == trace.GoStack && g.stack == trace.NoStack: // it has waited here since before the trace
		g.stack = e.Stack
	case e.Kind == trace.CPUSample && e.G != slab.None:
		g.marks.add(b.store, record{time: e.Time, tag: sampleMark, stack: uint32(e.Stack)})
	}
}

package timeline

import (
	"cmp"
	"slices"

	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

// Beyond these, what a program begins and never ends is left off the timeline.
const (
	maxOpenTasks   = 200_000
	maxRegionDepth = 64
)

type openTask struct {
	Item
	name trace.NameID
}

type openRegion struct {
	record
	task trace.TaskID
}

func (b *builder) annotate(c *trace.Chunk, e *trace.Event) {
	g, id := &b.live[e.G], uint64(e.Task())
	switch e.Kind {
	case trace.TaskBegin:
		if b.open.Len() < maxOpenTasks && b.open.Find(id) == slab.None {
			*b.open.At(b.open.Add(id)) = openTask{Item{ID: id, Start: e.Time, Goroutine: g.id}, e.Name}
		}
	case trace.TaskEnd:
		if s := b.open.Find(id); s != slab.None {
			b.open.At(s).name = cmp.Or(e.Name, b.open.At(s).name)
			b.endTask(s, e.Time, e.Request())
		}
	case trace.RegionBegin:
		if r := (record{e.Time, regionSpan, 0, uint32(e.Stack), uint32(e.Name)}); len(g.inside) < maxRegionDepth {
			g.inside = append(g.inside, openRegion{r, e.Task()})
			g.regions.add(b.store, r)
		}
	case trace.RegionEnd:
		for i, r := range slices.Backward(g.inside) {
			if r.task == e.Task() && r.detail == uint32(e.Name) {
				b.leaveRegion(g, i, e.Time, false)
				break
			}
		}
	case trace.Log:
		if e.Name == trace.NoName && len(c.Message(e)) == 0 {
			return
		}
		message := b.store.add(c.Message(e))
		g.marks.add(b.store, record{e.Time, logMark, uint64(message.offset), message.size, uint32(e.Name)})
		b.logs.add(b.store, Item{ID: uint64(e.Name), Start: e.Time, End: e.Time, Goroutine: g.id, data: message})
	case trace.TraceEnd:
		for s := range b.open.Slots() {
			b.endTask(s, e.Time, trace.Unfinished)
		}
	}
}

func (b *builder) endTask(s slab.Slot, now trace.Time, facts trace.Request) {
	t := b.open.At(s)
	t.End, t.Incomplete = now, facts.Has(trace.Older|trace.Unfinished)
	if facts.Has(trace.Older) {
		t.Start = 0
	}
	if !facts.Has(trace.Void) {
		directoryAt(&b.byTask, int(t.name)).add(b.store, t.Item)
	}
	b.open.Remove(s)
}

// leaveRegion ends one of a goroutine's regions. Its track shows the innermost that is left.
func (b *builder) leaveRegion(g *goroutine, i int, now trace.Time, incomplete bool) {
	r := g.inside[i]
	directoryAt(&b.byRegion, int(r.detail)).add(b.store,
		Item{ID: uint64(r.task), Start: r.time, End: now, Goroutine: g.id, Incomplete: incomplete})
	shown := record{tag: gap}
	g.inside = slices.Delete(g.inside, i, i+1)
	if len(g.inside) > 0 {
		shown = g.inside[len(g.inside)-1].record
	}
	shown.time = now
	g.regions.add(b.store, shown)
}

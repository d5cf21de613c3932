package render

import (
	"fmt"

	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/metrics"
	"github.com/goscope/goscope/internal/stack"
)

// worthALine is more than a few samples of the runtime starting up.
const worthALine = 16 << 20

func (t *text) memoryItems() {
	if t.Memory == nil || t.Memory.Allocated == nil || t.Memory.Allocated.Bytes < worthALine {
		return
	}
	all := t.Memory.Allocated
	top := all.ByBytes[0]
	t.item("Allocated", fmt.Sprintf("%s, %s of it in %v", units.Bytes(all.Bytes), units.Share(top.Bytes, all.Bytes),
		t.place(top.Place)))
	for _, note := range top.Escapes {
		if !stack.IsFetched(top.File) {
			t.note(note)
		}
	}
}

func (t *text) memory() {
	explained := map[string]bool{}
	if all := t.Memory.Allocated; all != nil {
		t.heading("Allocated", "about "+objectsText(&all.Objects)+", "+spanText(all.Span))
		t.allocations(all.ByBytes, explained, shareOf(all.Bytes))
		if len(all.ByCount) > 1 {
			t.heading("Allocated", "by count")
			t.allocations(all.ByCount, explained, func(a digest.Allocation) string {
				return units.Share(a.Objects, all.Objects.Objects)
			})
		}
	}
	if inUse := t.Memory.InUse; inUse != nil {
		t.heading("In use", onlyIf(!t.Whole.InUse.InUseIsExact(), "about ")+objectsText(inUse)+
			inUseMoment(t.Whole.InUse))
		t.allocations(inUse.ByBytes, explained, shareOf(inUse.Bytes))
	}
	if t.Memory.Snapshot != nil {
		t.holders()
	}
	if t.Memory.Breakdown != nil {
		t.breakdown(t.Memory.Breakdown)
	}
}

func shareOf(bytes int64) func(digest.Allocation) string {
	return func(a digest.Allocation) string { return units.Share(a.Bytes, bytes) }
}

func objectsText(o *digest.Objects) string {
	return units.Bytes(o.Bytes) + " in " + units.Plural(o.Objects, "object")
}

func (t *text) allocations(sites []digest.Allocation, explained map[string]bool, share func(digest.Allocation) string) {
	if len(sites) == 0 {
		return
	}
	table := newTable("share", "bytes", "objects", "samples", "function ", " ").withExtra("through ")
	for _, a := range sites {
		samples := "-"
		if a.Samples > 0 {
			samples = units.Count(a.Samples)
		}
		table.add(share(a), units.Bytes(a.Bytes), units.Count(a.Objects), samples, stack.Tidy(a.Func), a.FileLine(),
			stack.Short(a.Via))
		if !explained[a.String()] {
			explained[a.String()] = len(a.Escapes) > 0
			table.annotate(a.Escapes...)
		}
	}
	t.table(table)
}

func (t *text) breakdown(m *metrics.Memory) {
	t.heading("Memory", "of the process, at the end")
	table, largest := newTable(" ", "", " "), float64(max(m.Total, m.RSS, 1))
	row := func(name string, bytes int64) {
		table.add(name, units.Bytes(bytes), bar(float64(max(bytes, 0)), largest))
	}
	switch {
	case m.Exact:
		row("  live heap", *m.LiveHeap)
		row("+ garbage", *m.Garbage)
	case m.LiveHeap != nil:
		row("  live heap, at the last GC", *m.LiveHeap)
		row("+ garbage and newer objects", *m.Garbage)
	default:
		row("  heap, with no GC cycle yet", m.Objects)
	}
	row("+ free heap not given back", m.FreeHeap)
	row("+ stacks", m.Stacks)
	row("+ profiling buckets", m.Profiling)
	row("+ the rest of the runtime's", m.Runtime)
	row("= held by Go", m.Total)
	if m.Outside != nil {
		name := "+ code, C and mapped files"
		if *m.Outside < 0 {
			name = "+ untouched or swapped out"
		}
		row(name, *m.Outside)
		row("= resident", m.RSS)
	}
	t.table(table)
}

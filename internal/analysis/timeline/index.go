package timeline

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/goscope/goscope/internal/format/trace"
)

// Index answers questions about a trace, from any number of goroutines.
type Index struct {
	Duration trace.Time `json:"duration_ns"`
	// Processors and Threads are ids of tracks.
	Processors []string `json:"processors"`
	Threads    []string `json:"threads"`

	// until is where the index ends, if it is of a window.
	until   trace.Time
	store   *store
	symbols trace.Symbols
	shared  map[string]track // by id: all but the goroutines'
	long    []track
	older   amounts // the goroutines from before the trace, by their first class
	lists   map[List]map[string][]*directory
	logs    directory
}

// The ids of the tracks that there is one of. Others are "p3", "m1234"
// and "g17", for processors, threads and goroutines.
const (
	CountsTrack = "goroutines"
	HeapTrack   = "heap"
	CyclesTrack = "gc"
	PausesTrack = "pauses"
)

// List is a kind of item.
type List string

// The lists.
const (
	Goroutines List = "goroutines"
	Tasks      List = "tasks"
	Regions    List = "regions"
)

// ErrNotFound is wrapped by the error for a track or a span that the trace does not have.
var ErrNotFound = errors.New("the trace has no such thing")

func (b *builder) finish(info *trace.Info) error {
	b.Duration, b.symbols = info.Duration, info.Symbols
	b.lanes.finish(b.Index)
	b.logs.flush(b.store)
	groups := b.grouper.Names()
	annotation := func(i int) string { return b.symbols.Name(trace.NameID(i)) }
	b.lists = map[List]map[string][]*directory{
		Goroutines: b.named(b.byOrigin, func(i int) string { return groups[i] }), Tasks: b.named(b.byTask, annotation),
		Regions: b.named(b.byRegion, annotation),
	}
	return b.store.finish()
}

func (b *builder) named(list []*directory, nameOf func(int) string) map[string][]*directory {
	byName := map[string][]*directory{}
	for i, d := range list {
		if d != nil {
			d.flush(b.store)
			d.data, byName[nameOf(i)] = nil, append(byName[nameOf(i)], d)
		}
	}
	return byName
}

// Close removes the index's file.
func (x *Index) Close() error { return x.store.file.Close() }

// Find returns some of the items of a name, by their starts, and whether more match.
func (x *Index) Find(list List, name string, q Search) (items []Item, more bool, err error) {
	items = []Item{}
	for item := range x.items(list, name, q) {
		if more = len(items) == q.Limit; more {
			break
		}
		items = append(items, item)
	}
	slices.SortFunc(items, func(a, b Item) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.ID, b.ID))
	})
	return items, more, x.store.err()
}

func (x *Index) items(list List, name string, q Search) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		for _, d := range x.lists[list][name] {
			if !d.each(x.store, &q, yield) {
				return
			}
		}
	}
}

// actor is a goroutine with its tracks.
type actor struct {
	Item
	group                         string
	states, marks, wakes, regions track
}

func (x *Index) actorOf(item Item, group string) *actor {
	g := &actor{Item: item, group: group}
	in := numbers(x.store.read(g.data, nil))
	for _, t := range [...]*track{&g.states, &g.marks, &g.wakes, &g.regions} {
		n := in.next()
		if n&1 != 0 {
			*t = x.long[n>>1]
		} else {
			t.data, in = in[:n>>1], in[n>>1:]
		}
	}
	return g
}

func (x *Index) goroutine(id uint64) (*actor, error) {
	for group := range x.lists[Goroutines] {
		for item := range x.items(Goroutines, group, Search{ID: cmp.Or(id, math.MaxInt64)}) { // none has the id 0
			return x.actorOf(item, group), x.store.err()
		}
	}
	return nil, cmp.Or(x.store.err(), fmt.Errorf("goroutine %d: %w", id, ErrNotFound))
}

// goroutineOf returns the goroutine that a track's id names.
func (x *Index) goroutineOf(track string) (*actor, error) {
	id, err := strconv.ParseUint(track[min(1, len(track)):], 10, 64)
	if err != nil || track[0] != 'g' {
		return nil, fmt.Errorf("track %q: %w", track, ErrNotFound)
	}
	return x.goroutine(id)
}

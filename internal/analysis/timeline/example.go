package timeline

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Likeness describes the spans that would show something.
type Likeness struct {
	From, To trace.Time
	// Track is CyclesTrack or PausesTrack, or "" for any goroutine.
	Track string
	// Class is what the span must be, or Classes for any. Calls is part of a function's name on its stack.
	Class Class
	Calls string
}

// Example is one such span.
type Example struct {
	Track string     `json:"track"`
	Start trace.Time `json:"start_ns"`
	End   trace.Time `json:"end_ns"`

	fit float64
}

// Example returns the span that best fills the window, among some around its middle, or nil.
func (x *Index) Example(like Likeness) (*Example, error) {
	const perGroup, inAll = 64, 4000
	var best *Example
	middle, matches := like.From+(like.To-like.From)/2, map[uint32]bool{}
	look := func(id string, t track) {
		records, _ := t.around(x.store, middle, middle, len(t.blocks))
		for i := 1; i < len(records); i++ {
			r, end := records[i-1], records[i].time
			fit := float64(min(end, like.To)-max(r.time, like.From)) / float64(max(end, like.To)-min(r.time, like.From))
			if r.tag == gap || like.Class != Classes && classOfSpan[r.tag] != like.Class || fit <= 0 ||
				best != nil && fit <= best.fit {
				continue
			}
			if _, known := matches[r.stack]; !known {
				isWanted := func(f stack.Frame) bool { return strings.Contains(f.Func, like.Calls) }
				matches[r.stack] = like.Calls == "" ||
					slices.ContainsFunc(x.symbols.Stack(trace.StackID(r.stack)), isWanted)
			}
			if matches[r.stack] {
				best = &Example{id, r.time, end, fit}
			}
		}
	}
	if like.Track != "" {
		look(like.Track, x.shared[like.Track])
		return best, x.store.err()
	}
	seen := 0
	for _, group := range slices.Sorted(maps.Keys(x.lists[Goroutines])) {
		// A list begins with those that end first, which would crowd out the long-lived.
		for _, q := range []Search{
			{From: middle, To: middle, Limit: perGroup}, {From: x.Duration, Limit: perGroup},
			{From: like.From, To: like.To, Limit: perGroup},
		} {
			items, _, _ := x.Find(Goroutines, group, q)
			for i := 0; i < len(items) && seen < inAll; i, seen = i+1, seen+1 {
				look(fmt.Sprint("g", items[i].ID), x.actorOf(items[i], group).states)
			}
		}
	}
	return best, x.store.err()
}

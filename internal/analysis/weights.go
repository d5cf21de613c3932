package analysis

import (
	"cmp"
	"slices"

	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Weighted is a stack with its part of some quantity.
type Weighted struct {
	Stack  stack.Stack
	Weight int64
}

// weights is a quantity by StackID.
type weights []int64

func (w *weights) add(id trace.StackID, weight int64) {
	*slab.Grow((*[]int64)(w), slab.Slot(id)) += weight
}

// addShare adds other weights, scaled to a total.
func (w *weights) addShare(other weights, total float64) {
	var sum int64
	for _, weight := range other {
		sum += weight
	}
	for id, weight := range other {
		w.add(trace.StackID(id), int64(total*ratio(weight, sum)))
	}
}

// result returns the program's stacks, heaviest first.
func (w weights) result(symbols trace.Symbols) (list []Weighted) {
	for id, weight := range w {
		if weight <= 0 {
			continue
		}
		if s := symbols.Stack(trace.StackID(id)); s.IsPrograms() {
			list = append(list, Weighted{s, weight})
		}
	}
	slices.SortStableFunc(list, func(a, b Weighted) int { return cmp.Compare(b.Weight, a.Weight) })
	return list
}

// activity finds where goroutines ran: by CPU samples, or failing those by where they stopped.
type activity struct {
	samples, stops weights
	sampleCount    int
}

// add takes any event.
func (a *activity) add(e *trace.Event) {
	switch {
	case e.Kind == trace.CPUSample:
		a.samples.add(e.Stack, 1)
		a.sampleCount++
	case e.From == trace.Running && e.Stack != trace.NoStack:
		a.stops.add(e.Stack, int64(e.Time-e.Since()))
	}
}

func (a *activity) result(symbols trace.Symbols) []Weighted {
	const enough = 5
	if a.sampleCount >= enough {
		return a.samples.result(symbols)
	}
	return a.stops.result(symbols)
}

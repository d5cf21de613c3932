package tally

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

// Weights is a quantity by StackID.
type Weights []int64

// Add books some weight to a stack.
func (w *Weights) Add(id trace.StackID, weight int64) {
	*slab.Grow((*[]int64)(w), slab.Slot(id)) += weight
}

// AddShare adds other weights, scaled to a total.
func (w *Weights) AddShare(other Weights, total float64) {
	var sum int64
	for _, weight := range other {
		sum += weight
	}
	for id, weight := range other {
		w.Add(trace.StackID(id), int64(total*Ratio(weight, sum)))
	}
}

// Result returns the program's stacks, heaviest first.
func (w Weights) Result(symbols trace.Symbols) (list []Weighted) {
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

// Activity finds where goroutines ran: by CPU samples, or failing those by where they stopped.
type Activity struct {
	Samples, stops Weights
	sampleCount    int
}

// Add takes any event.
func (a *Activity) Add(e *trace.Event) {
	switch {
	case e.Kind == trace.CPUSample:
		a.Samples.Add(e.Stack, 1)
		a.sampleCount++
	case e.From == trace.Running && e.Stack != trace.NoStack:
		a.stops.Add(e.Stack, int64(e.Time-e.Since()))
	}
}

// Result returns the program's stacks, heaviest first.
func (a *Activity) Result(symbols trace.Symbols) []Weighted {
	const enough = 5
	if a.sampleCount >= enough {
		return a.Samples.Result(symbols)
	}
	return a.stops.Result(symbols)
}

// Package cpu finds the functions in which the CPU samples fell.
package cpu

import (
	"cmp"
	"maps"
	"slices"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// CPU names the functions that the CPU samples fell in. A sample in Go's own
// code counts for the user's function that called it, if there is one.
type CPU struct {
	Samples   int64     `json:"samples"`
	Functions []Hotspot `json:"functions"`
}

// Hotspot is a function with its samples. Its place is the line with the most.
type Hotspot struct {
	stack.Place
	Samples int64 `json:"samples"`
}

// Consumer finds where goroutines ran in a window.
type Consumer struct {
	window trace.Window
	ran    tally.Activity
}

// NewConsumer returns a consumer that has seen no event.
func NewConsumer(window trace.Window) *Consumer { return &Consumer{window: window} }

// Stacks returns where the program ran: by CPU samples, or else by preemptions.
func (a *Consumer) Stacks(symbols trace.Symbols) []tally.Weighted { return a.ran.Result(symbols) }

// Consume implements [trace.Consumer].
func (a *Consumer) Consume(c *trace.Chunk) {
	for _, e := range c.Of(trace.Kinds(trace.CPUSample, trace.GoStop)) {
		if a.window.Holds(e.Time, e.Time) {
			a.ran.Add(e)
		}
	}
}

// Result returns nil if there are no samples.
func (a *Consumer) Result(n int, symbols trace.Symbols) *CPU {
	cpu, byLine := new(CPU), map[stack.Place]int64{}
	for id, count := range a.ran.Samples {
		if count == 0 {
			continue
		}
		if s := symbols.Stack(trace.StackID(id)); !s.IsRecorders() {
			cpu.Samples += count
			byLine[s.Place()] += count
		}
	}
	if cpu.Samples == 0 {
		return nil
	}
	index := map[string]int{}
	hottestFirst := func(a, b stack.Place) int { return cmp.Or(cmp.Compare(byLine[b], byLine[a]), a.Compare(b)) }
	for _, place := range slices.SortedFunc(maps.Keys(byLine), hottestFirst) {
		i, ok := index[place.Func]
		if !ok {
			i, index[place.Func] = len(index), len(index)
			named := stack.Place{Func: cmp.Or(place.Func, profile.NoStack), File: place.File, Line: place.Line}
			cpu.Functions = append(cpu.Functions, Hotspot{Place: named})
		}
		cpu.Functions[i].Samples += byLine[place]
	}
	slices.SortStableFunc(cpu.Functions, func(a, b Hotspot) int { return cmp.Compare(b.Samples, a.Samples) })
	cpu.Functions = cpu.Functions[:min(n, len(cpu.Functions))]
	return cpu
}

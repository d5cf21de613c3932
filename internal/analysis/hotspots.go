package analysis

import (
	"cmp"
	"maps"
	"slices"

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

// hotspots finds where goroutines ran in a window.
type hotspots struct {
	window Window
	ran    activity
}

// newHotspots returns a consumer that has seen no event.
func newHotspots(window Window) *hotspots { return &hotspots{window: window} }

// Stacks returns where the program ran: by CPU samples, or else by preemptions.
func (a *hotspots) Stacks(symbols trace.Symbols) []Weighted { return a.ran.result(symbols) }

func (a *hotspots) Consume(c *trace.Chunk) {
	for _, e := range c.Of(trace.Kinds(trace.CPUSample, trace.GoStop)) {
		if a.window.holds(e.Time, e.Time) {
			a.ran.add(e)
		}
	}
}

// result returns nil if there are no samples.
func (a *hotspots) result(n int, symbols trace.Symbols) *CPU {
	cpu, byLine := new(CPU), map[stack.Place]int64{}
	for id, count := range a.ran.samples {
		if count == 0 {
			continue
		}
		if s := symbols.Stack(trace.StackID(id)); !s.IsProfilers() {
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
			cpu.Functions = append(cpu.Functions, Hotspot{Place: stack.Place{Func: cmp.Or(place.Func, profile.NoStack), File: place.File, Line: place.Line}})
		}
		cpu.Functions[i].Samples += byLine[place]
	}
	slices.SortStableFunc(cpu.Functions, func(a, b Hotspot) int { return cmp.Compare(b.Samples, a.Samples) })
	cpu.Functions = cpu.Functions[:min(n, len(cpu.Functions))]
	return cpu
}

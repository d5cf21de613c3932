package analysis

import (
	"github.com/goscope/goscope/internal/format/trace"
)

// Trail says which goroutine a critical path is on, and when.
type Trail struct {
	// Hops are in the order of time. Of a very long path they are only the last, and it is Cut.
	Hops []Hop `json:"hops"`
	Cut  bool  `json:"cut"`
}

// Hop is a stay on one goroutine. The id is 0 where none is known.
type Hop struct {
	Goroutine uint64     `json:"goroutine"`
	Start     trace.Time `json:"start_ns"`
	End       trace.Time `json:"end_ns"`
}

const mostHops = 50_000

// add takes steps last first.
func (t *Trail) add(goroutine uint64, w Window) {
	switch n := len(t.Hops); {
	case t.Cut || w.Length() == 0:
	case n > 0 && t.Hops[n-1].Goroutine == goroutine:
		t.Hops[n-1].Start = w.From
	case n == mostHops:
		t.Cut = true
	default:
		t.Hops = append(t.Hops, Hop{goroutine, w.From, w.To})
	}
}

package critical

import (
	"github.com/goscope/goscope/internal/format/trace"
)

// Goroutines says which goroutine a critical path is on, and when.
type Goroutines struct {
	// Stays are in the order of time. Of a very long path they are only the last, and it is Cut.
	Stays []Stay `json:"stays"`
	Cut   bool   `json:"cut"`
}

// Stay is a stay on one goroutine. The id is 0 where none is known.
type Stay struct {
	Goroutine uint64     `json:"goroutine"`
	Start     trace.Time `json:"start_ns"`
	End       trace.Time `json:"end_ns"`
}

const mostStays = 50_000

// add takes steps last first.
func (t *Goroutines) add(goroutine uint64, w trace.Window) {
	switch n := len(t.Stays); {
	case t.Cut || w.Length() == 0:
	case n > 0 && t.Stays[n-1].Goroutine == goroutine:
		t.Stays[n-1].Start = w.From
	case n == mostStays:
		t.Cut = true
	default:
		t.Stays = append(t.Stays, Stay{goroutine, w.From, w.To})
	}
}

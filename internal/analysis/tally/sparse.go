package tally

import (
	"iter"
	"time"

	"github.com/goscope/goscope/internal/format/trace"
)

// Sparse is times in half the space, and quicker to copy and add up, for the
// things of which there are millions: a goroutine meets few of the states, so
// each that it meets is given a column. Its zero value is empty.
type Sparse struct {
	layout
	columns [sparseColumns]time.Duration // only those in use hold a value
	spill   *States                      // for the states that came when no column was free
}

const sparseColumns = 8

type layout struct {
	states   [sparseColumns]trace.State
	columnOf [trace.NumStates]uint8 // by state: its column plus one, or 0
	used     uint8
}

// add books time to a state other than NotExist.
func (p *Sparse) add(s trace.State, d time.Duration) {
	if !p.AddToColumn(s, d) {
		p.AddNew(s, d)
	}
}

// AddToColumn is the part of add that is small enough to be inlined.
func (p *Sparse) AddToColumn(s trace.State, d time.Duration) bool {
	i := p.columnOf[s] - 1
	if i >= sparseColumns {
		return false
	}
	p.columns[i] += d
	return true
}

// AddNew is the rest of it, for when AddToColumn finds no column.
func (p *Sparse) AddNew(s trace.State, d time.Duration) {
	if i := p.used; i < sparseColumns {
		p.states[i], p.columns[i], p.columnOf[s], p.used = s, d, i+1, i+1
		return
	}
	if p.spill == nil {
		p.spill = new(States)
	}
	p.spill[s] += d
}

// All yields each state that has been met, with its time.
func (p *Sparse) All() iter.Seq2[trace.State, time.Duration] {
	return func(yield func(trace.State, time.Duration) bool) {
		for i, d := range p.columns[:p.used] {
			if !yield(p.states[i], d) {
				return
			}
		}
		for s := trace.Running; p.spill != nil && s < trace.NumStates; s++ {
			if p.spill[s] != 0 && !yield(s, p.spill[s]) {
				return
			}
		}
	}
}

// AddTo adds the times to t.
func (p *Sparse) AddTo(t *States) {
	for s, d := range p.All() {
		t[s] += d
	}
}

// Merge adds the times of another.
func (p *Sparse) Merge(other *Sparse) {
	for s, d := range other.All() {
		p.add(s, d)
	}
}

// Reset empties p.
func (p *Sparse) Reset() { p.layout, p.spill = layout{}, nil }

// Set makes p a copy of other.
func (p *Sparse) Set(other *Sparse) {
	p.layout = other.layout
	p.spill = nil
	p.columns = other.columns
	if other.spill != nil {
		p.spill = new(*other.spill)
	}
}

// SetToGrowth turns p, an earlier copy of now, into what was booked since.
func (p *Sparse) SetToGrowth(now *Sparse) {
	for i, d := range now.columns[:now.used] {
		if i < int(p.used) {
			d -= p.columns[i]
		}
		p.columns[i] = d
	}
	p.layout = now.layout
	if now.spill == nil {
		return
	}
	if p.spill == nil {
		p.spill = new(States)
	}
	for s, d := range now.spill {
		p.spill[s] = d - p.spill[s]
	}
}

// Breakdown returns the times as a report shows them.
func (p *Sparse) Breakdown() Breakdown {
	var t States
	p.AddTo(&t)
	return t.Breakdown()
}

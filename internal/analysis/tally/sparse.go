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
func (l *Sparse) add(s trace.State, d time.Duration) {
	if !l.AddToColumn(s, d) {
		l.AddNew(s, d)
	}
}

// AddToColumn is the part of add that is small enough to be inlined.
func (l *Sparse) AddToColumn(s trace.State, d time.Duration) bool {
	i := l.columnOf[s] - 1
	if i >= sparseColumns {
		return false
	}
	l.columns[i] += d
	return true
}

func (l *Sparse) AddNew(s trace.State, d time.Duration) {
	if i := l.used; i < sparseColumns {
		l.states[i], l.columns[i], l.columnOf[s], l.used = s, d, i+1, i+1
		return
	}
	if l.spill == nil {
		l.spill = new(States)
	}
	l.spill[s] += d
}

func (l *Sparse) All() iter.Seq2[trace.State, time.Duration] {
	return func(yield func(trace.State, time.Duration) bool) {
		for i, d := range l.columns[:l.used] {
			if !yield(l.states[i], d) {
				return
			}
		}
		for s := trace.Running; l.spill != nil && s < trace.NumStates; s++ {
			if l.spill[s] != 0 && !yield(s, l.spill[s]) {
				return
			}
		}
	}
}

func (l *Sparse) AddTo(t *States) {
	for s, d := range l.All() {
		t[s] += d
	}
}

func (l *Sparse) Merge(other *Sparse) {
	for s, d := range other.All() {
		l.add(s, d)
	}
}

func (l *Sparse) Reset() { l.layout, l.spill = layout{}, nil }

// Set makes l a copy of other.
func (l *Sparse) Set(other *Sparse) {
	l.layout = other.layout
	l.spill = nil
	l.columns = other.columns
	if other.spill != nil {
		l.spill = new(*other.spill)
	}
}

// SetToGrowth turns l, an earlier copy of now, into what was booked since.
func (l *Sparse) SetToGrowth(now *Sparse) {
	for i, d := range now.columns[:now.used] {
		if i < int(l.used) {
			d -= l.columns[i]
		}
		l.columns[i] = d
	}
	l.layout = now.layout
	if now.spill == nil {
		return
	}
	if l.spill == nil {
		l.spill = new(States)
	}
	for s, d := range now.spill {
		l.spill[s] = d - l.spill[s]
	}
}

func (l *Sparse) Breakdown() Breakdown {
	var t States
	l.AddTo(&t)
	return t.Breakdown()
}

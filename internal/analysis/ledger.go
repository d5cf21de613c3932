package analysis

import (
	"iter"
	"time"

	"github.com/goscope/goscope/internal/format/trace"
)

// ledger is times in half the space, and quicker to copy and add up, for the
// things of which there are millions: a goroutine meets few of the states, so
// each that it meets is given a column. Its zero value is empty.
type ledger struct {
	layout
	columns [ledgerColumns]time.Duration // only those in use hold a value
	spill   *times                       // for the states that came when no column was free
}

const ledgerColumns = 8

type layout struct {
	states   [ledgerColumns]trace.State
	columnOf [trace.NumStates]uint8 // by state: its column plus one, or 0
	used     uint8
}

// add books time to a state other than NotExist.
func (l *ledger) add(s trace.State, d time.Duration) {
	if !l.addToColumn(s, d) {
		l.addNew(s, d)
	}
}

// addToColumn is the part of add that is small enough to be inlined.
func (l *ledger) addToColumn(s trace.State, d time.Duration) bool {
	i := l.columnOf[s] - 1
	if i >= ledgerColumns {
		return false
	}
	l.columns[i] += d
	return true
}

func (l *ledger) addNew(s trace.State, d time.Duration) {
	if i := l.used; i < ledgerColumns {
		l.states[i], l.columns[i], l.columnOf[s], l.used = s, d, i+1, i+1
		return
	}
	if l.spill == nil {
		l.spill = new(times)
	}
	l.spill[s] += d
}

func (l *ledger) all() iter.Seq2[trace.State, time.Duration] {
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

func (l *ledger) addTo(t *times) {
	for s, d := range l.all() {
		t[s] += d
	}
}

func (l *ledger) merge(other *ledger) {
	for s, d := range other.all() {
		l.add(s, d)
	}
}

func (l *ledger) reset() { l.layout, l.spill = layout{}, nil }

// set makes l a copy of other.
func (l *ledger) set(other *ledger) {
	l.layout = other.layout
	l.spill = nil
	l.columns = other.columns
	if other.spill != nil {
		l.spill = new(*other.spill)
	}
}

// setToGrowth turns l, an earlier copy of now, into what was booked since.
func (l *ledger) setToGrowth(now *ledger) {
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
		l.spill = new(times)
	}
	for s, d := range now.spill {
		l.spill[s] = d - l.spill[s]
	}
}

func (l *ledger) breakdown() Breakdown {
	var t times
	l.addTo(&t)
	return t.breakdown()
}

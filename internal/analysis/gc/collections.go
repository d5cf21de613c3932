package gc

import (
	"cmp"
	"maps"
	"slices"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/thin"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Collections says what sets off the GC and the pauses, and what the heap does.
type Collections struct {
	// Cycles are in order, and thinned out evenly if there are very many.
	Cycles []Cycle
	// LastHeap is the heap's size at the window's end.
	LastHeap uint64
	// Begun are the cycles by the stack that began them, and Pauses likewise.
	Begun, Pauses []Cause
	// AllocatedIn is where goroutines were made to work for the GC, or began a cycle.
	AllocatedIn []tally.Weighted
}

// Cycle is the heap at the end of a GC cycle.
type Cycle struct {
	End trace.Time
	// Before is the size with garbage, and Previous the Live of the cycle before.
	Before, Live, Goal, Previous uint64
}

// Cause is the cycles, or the pauses for one reason, that one stack began.
type Cause struct {
	Stack  stack.Stack
	Reason string
	tally.Tally
	Longest trace.Window
}

type causeKey struct {
	stack  trace.StackID
	reason trace.NameID
}

type causes map[causeKey]*Cause

type collections struct {
	Collections
	window          trace.Window
	begun, pauses   causes
	cycle, pause    *trace.Event // the events that began those under way
	starts, assists tally.Weights

	awaitsGoal bool
	peak, live uint64
	cycles     thin.List[Cycle]
}

func newCollections(window trace.Window) *collections {
	return &collections{window: window, begun: causes{}, pauses: causes{}}
}

func (a *collections) setSize(e *trace.Event) {
	if e.Time <= a.window.To {
		a.LastHeap, a.peak = e.Value(), max(a.peak, e.Value())
	}
}

func (a *collections) note(e *trace.Event) {
	if e.Time > a.window.To {
		return
	}
	switch e.Kind {
	case trace.GCBegin:
		a.cycle, a.awaitsGoal, a.peak = new(*e), true, 0
		if e.Time >= a.window.From {
			a.starts.Add(e.Stack, 1)
		}
	case trace.GCEnd:
		a.begun.end(&a.cycle, e.Time, a.window)
	case trace.PauseBegin:
		a.pause = new(*e)
	case trace.PauseEnd:
		a.pauses.end(&a.pause, e.Time, a.window)
	case trace.HeapGoal:
		a.noteGoal(e)
	}
}

// noteGoal relies on the runtime's order: when a cycle ends it gives the live size, and then the next goal.
func (a *collections) noteGoal(e *trace.Event) {
	const most = 4096
	if !a.awaitsGoal || a.cycle != nil {
		return
	}
	cycle := Cycle{e.Time, a.peak, a.LastHeap, e.Value(), a.live}
	a.awaitsGoal, a.live = false, a.LastHeap
	if e.Time < a.window.From {
		return
	}
	a.cycles.Add(cycle, most)
}

func (all causes) end(begin **trace.Event, now trace.Time, window trace.Window) {
	e := *begin
	*begin = nil
	if e == nil || now < window.From {
		return
	}
	key, span := causeKey{e.Stack, e.Name}, trace.Window{From: window.Clamp(e.Time), To: now}
	if all[key] == nil {
		all[key] = new(Cause)
	}
	all[key].Add(span.From, span.To)
	if span.Length() > all[key].Longest.Length() {
		all[key].Longest = span
	}
}

func (all causes) result(symbols trace.Symbols) (list []Cause) {
	for _, key := range slices.SortedFunc(maps.Keys(all), func(a, b causeKey) int {
		return cmp.Or(cmp.Compare(all[b].Total, all[a].Total), cmp.Compare(a.stack, b.stack),
			cmp.Compare(a.reason, b.reason))
	}) {
		c := all[key]
		c.Stack, c.Reason = symbols.Stack(key.stack), symbols.Name(key.reason)
		list = append(list, *c)
	}
	return list
}

func (a *collections) result(symbols trace.Symbols) Collections {
	// Every byte has the same chance to begin a cycle. Assists are many more, but favour small allocations.
	var allocated tally.Weights
	allocated.AddShare(a.starts, 3<<30)
	allocated.AddShare(a.assists, 1<<30)
	a.Begun, a.Pauses, a.AllocatedIn = a.begun.result(symbols), a.pauses.result(symbols), allocated.Result(symbols)
	a.Cycles = a.cycles.Kept
	return a.Collections
}

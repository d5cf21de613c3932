package gc

import (
	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/format/trace"
)

// Heap compares the heap's size, garbage included, with the goal that the GC
// aims to keep it under. A goal is absent while the GC is off.
type Heap struct {
	Peak       uint64     `json:"peak_bytes"`
	GoalAtPeak uint64     `json:"goal_at_peak_bytes,omitempty"`
	Timeline   []HeapStep `json:"timeline"`
}

// HeapStep holds the highest values from Start until the next step.
type HeapStep struct {
	Start trace.Time `json:"start_ns"`
	Heap  uint64     `json:"heap_bytes,omitempty"`
	Goal  uint64     `json:"goal_bytes,omitempty"`
}

type heapSize struct {
	window           trace.Window
	size, goal       level
	goalAtSize       uint64 // the goal when size was last reported
	peak, goalAtPeak uint64
}

// level is a value that holds until it is next reported.
type level struct {
	value    uint64
	since    trace.Time
	timeline tally.Series
	// highest has held in the step of the timeline that ends at edge, which is told only then.
	highest uint64
	edge    trace.Time
}

func newHeapSize(window trace.Window) *heapSize {
	empty := level{timeline: tally.NewPeaks(window.From)}
	return &heapSize{window: window, size: empty, goal: empty}
}

// set reports whether the old value held at some time in the window.
func (l *level) set(window trace.Window, now trace.Time, value uint64) bool {
	from, to := window.Clamp(l.since), window.Clamp(now)
	if to > l.edge && to > from {
		l.flush()
		l.timeline.Hold(from, to, float64(l.value))
		l.edge = l.timeline.Edge(to - 1)
	} else if to > from {
		l.highest = max(l.highest, l.value)
	}
	l.value, l.since = value, now
	return to > from
}

func (l *level) flush() {
	if l.highest > 0 {
		l.timeline.Hold(l.edge-1, l.edge, float64(l.highest))
	}
	l.highest = 0
}

func (a *heapSize) setSize(e *trace.Event) {
	size := a.size.value
	if held := a.size.set(a.window, e.Time, e.HeapBytes()); held && size > a.peak {
		a.peak, a.goalAtPeak = size, a.goalAtSize
	}
	a.goalAtSize = a.goal.value
}

func (a *heapSize) setGoal(e *trace.Event) { a.goal.set(a.window, e.Time, e.HeapBytes()) }

// result returns nil if the trace never gives the heap's size.
func (a *heapSize) result(window trace.Window) *Heap {
	if a.peak == 0 {
		return nil
	}
	a.size.flush()
	a.goal.flush()
	heap := &Heap{Peak: a.peak, GoalAtPeak: a.goalAtPeak}
	steps, sizes := a.size.timeline.Steps(window.To)
	_, goals := a.goal.timeline.Steps(window.To)
	for i, step := range steps {
		heap.Timeline = append(heap.Timeline, HeapStep{step.From, uint64(sizes[i]), uint64(goals[i])})
	}
	return heap
}

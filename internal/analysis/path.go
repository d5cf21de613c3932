package analysis

import (
	"cmp"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Path is a critical path: what the elapsed time was spent on, by whichever
// goroutine held things up at each moment. States, and Parts, add up to Duration.
type Path struct {
	// Of is what the path ends in: "main", "last goroutine" or "task".
	Of       string                   `json:"of"`
	Task     trace.TaskID             `json:"task,omitempty"`
	From     trace.Time               `json:"from_ns"`
	Duration time.Duration            `json:"duration_ns"`
	States   map[string]time.Duration `json:"states_ns"`
	Parts    []PathPart               `json:"parts"`
	// Steps are the longest unbroken stretches, in the order of time.
	Steps []PathStep `json:"longest_steps"`

	Legs  []Leg `json:"-"`
	Trail Trail `json:"-"` // if the options ask for it
}

// What a path may end in.
const (
	OfMain          = "main"
	OfLastGoroutine = "last goroutine"
	OfTask          = "task"
)

// The states that only paths have.
const (
	StateTimer = "timer"
	StatePause = "stop-the-world"
	StateIdle  = "idle"
)

// PathPart is the time of one function in one state. Its place is the line with the most.
type PathPart struct {
	stack.Place
	State string        `json:"state"`
	Time  time.Duration `json:"time_ns"`
	// Waiter is the code that was waiting for most of it, on another goroutine.
	Waiter stack.Place `json:"waiter,omitzero"`
}

// PathStep is a part's time from Start on.
type PathStep struct {
	Start trace.Time `json:"start_ns"`
	PathPart
}

// PartsOf adds up legs, which must be in falling order, by function and state.
func PartsOf(legs []Leg) []PathPart {
	parts, index := []PathPart{}, map[[2]string]int{}
	for i := range legs {
		part := legs[i].part()
		if at, ok := index[[2]string{part.Func, part.State}]; ok {
			parts[at].Time += part.Time
		} else {
			index[[2]string{part.Func, part.State}], parts = len(parts), append(parts, part)
		}
	}
	slices.SortStableFunc(parts, func(a, b PathPart) int { return cmp.Compare(b.Time, a.Time) })
	return parts
}

// pathOptions choose what a path lists.
type pathOptions struct {
	// Top is how many of the longest steps it has.
	Top int
	// Goroutines asks which it goes through. The history must have Owners.
	Goroutines bool
}

// Program returns the program's path through a window.
func (w *walker) Program(window Window, opts pathOptions) *Path {
	end, isMain := w.history.programEnd(*w.symbols)
	p := w.path(end, window, opts)
	p.Of = OfLastGoroutine
	if isMain {
		p.Of = OfMain
	}
	return p
}

// Task returns the path of a task.
func (w *walker) Task(id trace.TaskID, run episode, opts pathOptions) *Path {
	p := w.path(run.end, run.window(), opts)
	p.Of, p.Task = OfTask, id
	return p
}

func (w *walker) path(end moment, window Window, opts pathOptions) *Path {
	type step struct {
		leg
		Window
	}
	p := &Path{From: window.From, Duration: window.Length(), States: map[string]time.Duration{}}
	p.Trail.Hops = []Hop{}
	var totals pathTotals
	var longest top[step]
	w.follow(end, window, func(k *walk, l leg, stretch Window) {
		totals.add(k, l, stretch)
		if opts.Goroutines {
			p.Trail.add(k.owner, stretch)
		}
		if length := stretch.Length(); length > 0 && longest.wants(length) {
			longest.add(opts.Top, length, step{l, stretch})
		}
	})
	slices.Reverse(p.Trail.Hops)
	p.Legs = w.legs(&totals, totals.hasSamples())
	p.Parts = PartsOf(p.Legs)
	for _, part := range p.Parts {
		p.States[part.State] += part.Time
	}
	p.Steps = best(&longest, opts.Top, func(s *step) PathStep {
		l := w.export(s.leg, Tally{Total: s.Length()})
		return PathStep{s.From, l.part()}
	})
	slices.SortFunc(p.Steps, func(a, b PathStep) int { return cmp.Compare(a.Start, b.Start) })
	return p
}

// Profile returns the path by stack, with the state as a label.
func (p *Path) Profile() *profile.Profile {
	out := &profile.Profile{Type: profile.Critical, Measure: profile.Time(profile.Wall), Duration: p.Duration}
	for _, l := range p.Legs {
		out.Samples = append(out.Samples, profile.Sample{
			Stack: l.Stack.Named(profile.NoStack), Value: int64(l.Total), Count: l.Count,
			State: l.State, OnCPU: l.Reason.Executing(),
		})
	}
	return out
}

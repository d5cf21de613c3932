// Package critical follows a history backwards to find what elapsed time was spent on: for the
// program, for a task, and for the slow instances of a task beside the typical ones.
package critical

import (
	"cmp"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/history"
	"github.com/goscope/goscope/internal/analysis/tally"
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
	Parts    []Part                   `json:"parts"`
	// Steps are the longest unbroken stretches, in the order of time.
	Steps []Step `json:"longest_steps"`

	Name       string      `json:"-"` // of the task
	ByStack    []StackTime `json:"-"`
	Goroutines Goroutines  `json:"-"` // if the options ask for it
	Legs       []*Leg      `json:"-"` // then too, for a task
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
	// In these a task waits for its turn, whatever the holder does.
	StatePool = "pool"
	StateLock = "lock"
)

// Part is the time of one function in one state. Its place is the line with the most.
type Part struct {
	stack.Place
	State string        `json:"state"`
	Time  time.Duration `json:"time_ns"`
	// Waiter is the code that was waiting for most of it, on another goroutine.
	Waiter stack.Place `json:"waiter,omitzero"`
}

// Step is a part's time from Start on.
type Step struct {
	Start trace.Time `json:"start_ns"`
	Part
}

// PartsOf adds up times by stack, which must be in falling order, by function and state.
func PartsOf(byStack []StackTime) []Part {
	parts, index := []Part{}, map[[2]string]int{}
	for i := range byStack {
		part := byStack[i].part()
		if at, ok := index[[2]string{part.Func, part.State}]; ok {
			parts[at].Time += part.Time
		} else {
			index[[2]string{part.Func, part.State}], parts = len(parts), append(parts, part)
		}
	}
	slices.SortStableFunc(parts, func(a, b Part) int { return cmp.Compare(b.Time, a.Time) })
	return parts
}

// Options choose what a path lists.
type Options struct {
	// Top is how many of the longest steps it has.
	Top int
	// Goroutines asks which it goes through. The history must have Owners.
	Goroutines bool
}

// Program returns the program's path through a window.
func (w *Walker) Program(window trace.Window, opts Options) *Path {
	end, isMain := w.history.ProgramEnd(*w.symbols)
	p := w.path(end, window, false, opts)
	p.Of = OfLastGoroutine
	if isMain {
		p.Of = OfMain
	}
	return p
}

// Task returns the path of a task.
func (w *Walker) Task(id trace.TaskID, name trace.NameID, run history.Stretch, opts Options) *Path {
	p := w.path(run.End, run.Window(), true, opts)
	p.Of, p.Task, p.Name = OfTask, id, w.symbols.Name(name)
	return p
}

func (w *Walker) path(end history.Moment, window trace.Window, comesBack bool, opts Options) *Path {
	type step struct {
		Cause
		trace.Window
	}
	p := &Path{From: window.From, Duration: window.Length(), States: map[string]time.Duration{}}
	p.Goroutines.Stays = []Stay{}
	var totals Totals
	var longest tally.Top[step]
	legs := newLegs(window)
	w.follow(end, window, comesBack, func(k *Walk, cause Cause, stretch trace.Window) {
		totals.Add(k, cause, stretch)
		if opts.Goroutines {
			p.Goroutines.add(k.Goroutine, stretch)
			if comesBack {
				legs.add(k, cause, stretch)
			}
		}
		if rank := (tally.Rank{Length: stretch.Length(), Start: stretch.From}); rank.Length > 0 && longest.Wants(rank) {
			longest.Add(opts.Top, rank, step{cause, stretch})
		}
	})
	slices.Reverse(p.Goroutines.Stays)
	p.Legs = legs.byStart()
	p.ByStack = w.ByStack(&totals, totals.HasSamples())
	p.Parts = PartsOf(p.ByStack)
	for _, part := range p.Parts {
		p.States[part.State] += part.Time
	}
	p.Steps = tally.Best(&longest, opts.Top, func(s *step) Step {
		at := w.export(s.Cause, tally.Tally{Total: s.Length()})
		return Step{s.From, at.part()}
	})
	slices.SortFunc(p.Steps, func(a, b Step) int { return cmp.Compare(a.Start, b.Start) })
	return p
}

// Profile returns the path by stack, with the state as a label.
func (p *Path) Profile() *profile.Profile {
	out := &profile.Profile{Type: profile.Critical, Measure: profile.Time(profile.Wall), Duration: p.Duration}
	for _, at := range p.ByStack {
		out.Samples = append(out.Samples, profile.Sample{
			Stack: at.Stack.Named(profile.NoStack), Value: int64(at.Total), Count: at.Count,
			State: at.State, OnCPU: at.Reason.Executing(),
		})
	}
	return out
}

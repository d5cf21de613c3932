package analysis

import (
	"cmp"
	"maps"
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

	Legs  []Leg  `json:"-"`
	Trail *Trail `json:"-"` // if the options ask for it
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

// Leg is a path's time at one stack.
type Leg struct {
	Stack, Waiter stack.Stack
	State         string
	// Reason is the goroutine's own state, which for a timer tells a sleep from a timeout.
	Reason trace.State
	Tally
	// BehindLock says that the path went on through a lock that this goroutine held.
	BehindLock bool
	// Call says that it is a wait for an answer over the network.
	Call bool
	// Timer describes all the waits at this stack that a timer ended itself, and not through a context. It may be nil.
	Timer *Timer
	// JoinedLate says that it is the rest of a wait for a timer, which was well under way when the waiter came.
	JoinedLate bool
	// OnBehalf says that the goroutine runs none of the user's own code, so its stack goes on with the waiter's.
	OnBehalf bool
}

// pathTotals adds up steps. A path may have millions, so a small cache spares most lookups in the map.
type pathTotals struct {
	all    map[leg]*Tally
	recent [256]struct {
		stacks, rest uint64 // a leg, packed, since comparing it field by field took most of the time
		*Tally
	}
	// notice, if set, is shown each step that is longer than notable.
	notice  func(step)
	notable time.Duration
	trail   *Trail // may be nil
	// instead, if set, is given every step, and nothing is added up.
	instead func(*walk, leg, Window)
}

func (t *pathTotals) add(l leg, w Window) {
	stacks, rest := uint64(l.stack)<<32|uint64(l.endStack), uint64(l.waiter)<<32|uint64(l.state)<<8|uint64(l.how)
	cached := &t.recent[(stacks*0x9e3779b97f4a7c15+rest)*0xd6e8feb86659fd93>>56]
	if cached.stacks != stacks || cached.rest != rest || cached.Tally == nil {
		if t.all == nil {
			t.all = map[leg]*Tally{}
		}
		cached.stacks, cached.rest, cached.Tally = stacks, rest, t.all[l]
		if cached.Tally == nil {
			cached.Tally = &Tally{Span: w}
			t.all[l] = cached.Tally
		}
	}
	tally := cached.Tally
	tally.Count, tally.Total = tally.Count+1, tally.Total+w.Length()
	tally.Span.From, tally.Span.To = min(tally.Span.From, w.From), max(tally.Span.To, w.To)
}

func (l leg) stateName() string {
	switch {
	case l.how&idle != 0:
		return StateIdle
	case l.how&inPause != 0:
		return StatePause
	case l.how&byTimer != 0 && l.state != trace.BlockedSleep:
		return StateTimer
	case l.state == trace.NotExist: // before a timer's goroutine began, or while a C thread was outside Go
		return trace.BlockedUnknown.String()
	}
	return l.state.String()
}

func (w *walker) export(l leg, tally Tally) Leg {
	out := Leg{
		Stack: framesOf(charge{stack: l.stack, endStack: l.endStack}, *w.symbols), Waiter: w.symbols.Stack(l.waiter),
		State: l.stateName(), Reason: l.state, Tally: tally,
		BehindLock: l.how&behindLock != 0, Call: l.state == trace.BlockedNetwork && l.how&byTimer == 0 && w.calls[l.stack],
		Timer: w.timers.at(l.stack), JoinedLate: l.how&joinedLate != 0,
	}
	const mayBeCutShort = 60
	if len(out.Waiter) > 0 && len(out.Stack) < mayBeCutShort && !w.isOwn.find(out.Stack) {
		out.Stack, out.OnBehalf = slices.Concat(out.Stack, out.Waiter), true
	}
	return out
}

// hasSamples reports whether enough CPU samples fell on the path to say where it ran.
func (t *pathTotals) hasSamples() bool {
	const fewest = 10
	var samples int64
	for l, tally := range t.all {
		if l.how&sampled != 0 {
			samples += tally.Count
		}
	}
	return samples >= fewest
}

// legs places the running time by those samples if asked, as the wall profile does.
func (w *walker) legs(totals *pathTotals, period time.Duration, bySamples bool) (legs []Leg) {
	keys := slices.SortedFunc(maps.Keys(totals.all), func(a, b leg) int {
		return cmp.Or(cmp.Compare(a.stack, b.stack), cmp.Compare(a.endStack, b.endStack), cmp.Compare(a.waiter, b.waiter),
			cmp.Compare(a.state, b.state), cmp.Compare(a.how, b.how))
	})
	charges := make([]heldCharge, len(keys))
	for i, l := range keys {
		tally := totals.all[l]
		charges[i] = heldCharge{charge{state: l.state, sampled: l.how&sampled != 0}, amount{tally.Count, tally.Total}}
	}
	if bySamples {
		placeRunningTime(charges, period)
	}
	for i, l := range keys {
		if tally := *totals.all[l]; charges[i].time > 0 {
			tally.Total = charges[i].time
			legs = append(legs, w.export(l, tally))
		}
	}
	slices.SortStableFunc(legs, func(a, b Leg) int { return cmp.Compare(b.Total, a.Total) })
	return legs
}

func (l *Leg) part() PathPart {
	part := PathPart{Place: l.Stack.Place(), State: l.State, Time: l.Total, Waiter: l.Waiter.Place()}
	part.Func = cmp.Or(part.Func, profile.NoStack)
	if part.Waiter == part.Place {
		part.Waiter = stack.Place{}
	}
	return part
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

// path follows one path.
func (w *walker) path(end moment, window Window, opts *Options) *Path {
	var totals pathTotals
	var longest top[step]
	totals.notice = func(s step) {
		longest.add(opts.Top, s.Length(), s)
		totals.notable = longest.floor
	}
	if opts.Trail {
		totals.trail = &Trail{Hops: []Hop{}}
	}
	w.follow(end, window, &totals)
	p := &Path{From: window.From, Duration: window.Length(), States: map[string]time.Duration{}, Legs: w.legs(&totals, opts.samplePeriod(), totals.hasSamples())}
	p.Parts, p.Trail = PartsOf(p.Legs), totals.trail.finish()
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
		frames := slices.DeleteFunc(slices.Clone(l.Stack), func(f stack.Frame) bool { return f.Func == "" })
		if len(frames) == 0 {
			frames = stack.Stack{{Func: profile.NoStack}}
		}
		out.Samples = append(out.Samples, profile.Sample{Stack: frames, Value: int64(l.Total), Count: l.Count, State: l.State, OnCPU: l.Reason.Executing()})
	}
	return out
}

package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/analysis/gc"
	"github.com/goscope/goscope/internal/analysis/hang"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/dump"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// findSnapshots sets the goroutines of the dump, and those left at the end of the trace. Either may be none.
func (f *facts) findSnapshots() {
	f.traced = hang.Snapshot{Dump: new(dump.Dump)}
	passed := map[stack.Place]bool{}
	for _, h := range f.Handoffs {
		// A wait that was as long as that, and ended, shows a holder that is slow and no more.
		if h.Span.To > f.window.To-stuckAfter || h.Longest.Length() > stuckAfter/2 {
			passed[h.Waiter.Place()] = true
		}
		f.traced.Taken = append(f.traced.Taken, h.Waiter)
	}
	atPlace, certain := f.addSurvivors(), f.hasDeadlocked()
	f.traced.Progress = func(g *dump.Group) hang.Progress {
		wait := g.LongestWait()
		switch {
		case certain || wait >= stuckAfter && !passed[g.Stack.Place()]:
			return hang.Stuck
		case passed[g.Stack.Place()]:
			return hang.Moving
		case wait < max(f.window.Length(), stuckAfter/4):
			return hang.Recent
		}
		return hang.Unknown
	}

	// Go times a wait from the next GC cycle, and starts one every two minutes.
	const precision = 2 * time.Minute
	f.dumped = hang.Snapshot{Dump: cmp.Or(f.Digest.Dump, new(dump.Dump)), Precision: precision, Taken: f.traced.Taken}
	isAsleep := f.dumped.Deadlocked()
	f.dumped.Progress = func(g *dump.Group) hang.Progress {
		traced := atPlace[g.Stack.Place()]
		switch {
		case g.LongestWait() > 0 || isAsleep || traced != nil && f.traced.Progress(traced) == hang.Stuck:
			return hang.Stuck
		case passed[g.Stack.Place()] && f.Manifest.Producer != "": // a bundle's trace may be of another time
			return hang.Moving
		}
		return hang.Unknown
	}
}

// dumpAddsToTrace is false without a dump, and for the profile that a recorder takes as its trace ends.
func (f *facts) dumpAddsToTrace() bool {
	return f.dumped.Goroutines > 0 && (f.Trace == nil || f.dumped.HasTracebacks() || f.Manifest.Producer == "")
}

// addSurvivors returns, for each place, the group that has waited there longest.
func (f *facts) addSurvivors() map[stack.Place]*dump.Group {
	atPlace := map[stack.Place]*dump.Group{}
	for _, s := range f.Survivors {
		g := &dump.Group{Count: int64(len(s.Each)), Stack: s.Stack, State: s.State.String()}
		if s.State.Blocked() {
			g.State = cmp.Or(dump.StateOf(s.Stack), dumpStates[s.State], g.State)
		}
		if len(s.Creator) > 0 {
			g.CreatedBy = s.Creator[max(0, f.Manifest.Modules.OwnFrame(s.Creator))]
		}
		g.Each = slices.Grow(g.Each, len(s.Each)) // growing by steps took a tenth of the peak memory
		for _, life := range s.Each {
			g.Each = append(g.Each, dump.Goroutine{Wait: f.window.To - f.window.Clamp(life.To)})
		}
		if s.Creator.Meaning().Has(stack.SQL) {
			f.traced.Taken = append(f.traced.Taken, s.Creator)
		}
		f.traced.Groups, f.traced.Goroutines = append(f.traced.Groups, g), f.traced.Goroutines+g.Count
		known := atPlace[s.Stack.Place()]
		if s.State.Blocked() && (known == nil || g.LongestWait() > known.LongestWait()) {
			atPlace[s.Stack.Place()] = g
		}
	}
	return atPlace
}

// dumpStates are for the stacks of a trace that do not show what they wait for.
var dumpStates = map[trace.State]string{trace.BlockedNetwork: "IO wait", trace.BlockedForever: "select (no cases)"}

// hasDeadlocked reports whether 'run' has found that no goroutine can go on.
func (f *facts) hasDeadlocked() bool {
	return !f.Windowed && f.Manifest.Exit.Reason == recording.ExitDeadlock ||
		slices.ContainsFunc(f.Pauses, func(p gc.Cause) bool { return p.Stack.Calls("runtime.goscopeConfirmDeadlock") })
}

// doing words a goroutine's state.
func doing(state string) string {
	for _, words := range [][2]string{
		{"nil chan", "waits on a nil channel"}, {"no cases", "waits forever"},
		{"chan send", "waits to send on a channel"}, {"chan receive", "waits to receive from a channel"},
		{"select", "waits in a select"}, {"WaitGroup", "waits for a WaitGroup"}, {"Cond", "waits on a Cond"},
		{"Mutex", "waits for a lock"}, {"semacquire", "waits for a lock or a WaitGroup"}, {"sleep", "sleeps"},
		{"IO wait", "waits for the network or a pipe"}, {"syscall", "is in a system call"},
	} {
		if strings.Contains(state, words[0]) {
			return words[1]
		}
	}
	return "is at work"
}

// forLong words how long goroutines have waited, if that is known.
func forLong(wait time.Duration) string {
	switch {
	case wait == 0:
		return ""
	case wait%time.Minute == 0:
		return fmt.Sprintf(", for up to %s so far", units.Plural(int64(wait/time.Minute), "minute"))
	}
	return fmt.Sprintf(", for up to %s so far", units.Duration(wait))
}

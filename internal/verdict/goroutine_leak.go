package verdict

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/analysis/watch"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// GoroutineLeak is goroutines that never end.
const GoroutineLeak ID = "goroutine-leak"

const leakAdvice = "Make sure that each has a way out: " +
	"a buffered channel for a result that nobody may read, a context that is cancelled, a close, or a Stop."

// leak is the goroutines at one place that have outlived their kind.
type leak struct {
	*watch.Survivors // the largest part
	at               Places
	births           []trace.Time
	// restless counts those that still wake up.
	restless int
	// byTest counts those that each test or benchmark started, and left are those of tests that have ended.
	byTest map[string]int
	left   int
}

// test returns the one that started most of them, or "".
func (l *leak) test() string {
	names := slices.Sorted(maps.Keys(l.byTest))
	return slices.MaxFunc(names, func(a, b string) int { return cmp.Compare(l.byTest[a], l.byTest[b]) })
}

// goroutineLeak proposes goroutines that keep being started and do not end, and those that the runtime knows cannot.
func goroutineLeak(f *facts) (found []candidate) {
	leaks := slices.DeleteFunc(f.survivorsByPlace(), func(l *leak) bool {
		return !l.outlivesTests() && !f.growsSteadily(l.births)
	})
	slices.SortStableFunc(leaks, func(a, b *leak) int {
		return cmp.Compare(max(b.left, len(b.births)), max(a.left, len(a.births)))
	})
	for _, l := range leaks[:min(mostPlaces, len(leaks))] {
		propose := f.proposeLeak
		if l.outlivesTests() {
			propose = f.proposeLeftByTests
		}
		c := propose(l)
		c.Task, c.Advice = l.test(), leakAdviceAt(l.Stack, l.at)
		c.Command = f.command("report", "-group", l.Stack.Group(), "-sort", "blocked")
		found = append(found, c)
	}
	return append(found, f.leaksInProfile()...)
}

func (f *facts) proposeLeak(l *leak) candidate {
	span := trace.Window{From: l.births[0], To: l.births[len(l.births)-1]}
	rate := float64(len(l.births)) / span.Length().Seconds()
	var c candidate
	c.Places, c.CostKind, c.Severity = l.at, NoCost, High
	fate := fmt.Sprintf("blocked on %s and never woken again", l.State)
	if l.restless > len(l.births)/2 {
		fate, c.Severity = "waking now and then but never ending", Medium
	}
	place := name(l.Stack.Place())
	if !f.hasOwn(l.Stack) && f.hasOwn(l.Creator) {
		place += ", on behalf of " + name(l.at.Culprit)
	}
	c.Summary = fmt.Sprintf("Goroutines pile up in %s, %s: %s so far, and %s more each second.",
		place, fate, units.Count(len(l.births)), units.Count(int64(rate+0.5)))
	if f.hasOwn(l.Stack) && f.hasOwn(l.Creator) {
		c.Summary += fmt.Sprintf(" They are started by %v.", f.locateOne(f.withoutWrappers(l.Creator)).Culprit)
	}
	c.Evidence = evidence{"goroutines": float64(len(l.births)), "per_second": rate}
	return c.during(span)
}

// outlivesTests is false for a few that wait for work, since a package may start those once, when it is first used.
func (l *leak) outlivesTests() bool {
	return l.left >= fewestLeaked || l.left > 0 && l.State == trace.BlockedChanSend && l.Stack.InModule()
}

func (f *facts) proposeLeftByTests(l *leak) candidate {
	var c candidate
	test := l.test()
	c.Places, c.CostKind, c.Severity = l.at, NoCost, Low
	if l.byTest[test] >= fewestLeaked {
		c.Severity = High
	}
	c.Summary = fmt.Sprintf("%s has left %s behind, blocked on %s in %s.",
		test, units.Plural(l.byTest[test], "goroutine"), l.State, where(l.at))
	if others := l.left - l.byTest[test]; others > 0 {
		c.Summary += fmt.Sprintf(" Other tests have left %s more there.", units.Count(others))
	}
	c.Evidence = evidence{"goroutines": float64(l.left)}
	return c
}

func leakAdviceAt(s stack.Stack, at Places) string {
	switch {
	case s.Calls("net/http.(*persistConn)."):
		return "Read and close every response's Body, " +
			"and share one http.Client or Transport instead of making one for each request."
	case at.Inside.Func != "":
		return "A dependency starts them for each call. Close or stop what it returns, " +
			"or make that once and share it. If there is nothing to close, look for a newer version."
	}
	return leakAdvice
}

func framesOf(g digest.StackGroup) (frames stack.Stack) {
	for _, p := range g.Stack {
		frames = append(frames, stack.Frame{Func: p.Func, File: p.File, Line: p.Line})
	}
	return frames
}

// locateLeak names where goroutines wait, unless that is in a wrapper: then its caller has left them there.
func (f *facts) locateLeak(s *watch.Survivors) Places {
	creator := f.withoutWrappers(s.Creator)
	at := f.locateOne(f.continued(s.Stack, creator))
	wrappers := s.Creator[:len(s.Creator)-len(creator)]
	if slices.ContainsFunc(wrappers, func(w stack.Frame) bool { return isClosureOf(w.Func, at.Culprit.Func) }) {
		at.Culprit = f.locateOne(creator).Culprit
	}
	return at
}

func (f *facts) survivorsByPlace() (list []*leak) {
	const firstWait = 5 * time.Millisecond
	byFunction, ended := map[[2]string]*leak{}, f.endedTests()
	for _, s := range f.Survivors {
		// A server's connections are its clients' to end.
		if !s.State.Blocked() || s.Stack.Group() == stack.HTTPConnection && !s.Stack.InModule() {
			continue
		}
		at := f.locateLeak(s)
		key := [2]string{at.Culprit.Func, s.Stack.Group()}
		l := byFunction[key]
		if l == nil {
			l = &leak{byTest: map[string]int{}}
			byFunction[key], list = l, append(list, l)
		}
		if l.Survivors == nil || len(s.Each) > len(l.Each) {
			l.Survivors, l.at = s, at
		}
		l.byTest[s.Test] += len(s.Each)
		if ended[s.Test] {
			l.left += len(s.Each)
		}
		// One that is no older than those that ended may just be in flight.
		young := max(2*firstWait, min(s.Siblings.LongestLife, 10*s.Siblings.Lives.Mean()))
		for _, life := range s.Each {
			woke := life.Length() > max(firstWait, f.window.To-life.To)
			if life.From <= f.window.From || f.window.To-life.From <= young || !woke && s.State == trace.BlockedSleep {
				continue
			}
			l.births = append(l.births, life.From)
			if woke {
				l.restless++
			}
		}
	}
	return list
}

// growsSteadily sorts the births. A pool appears in one burst, or fills up early and then stays level.
func (f *facts) growsSteadily(births []trace.Time) bool {
	const stretches = 8
	if len(births) < fewestLeaked {
		return false
	}
	slices.Sort(births)
	first, last := births[0], births[len(births)-1]
	var counts [stretches]int
	for _, t := range births {
		counts[min(stretches-1, int(stretches*ratio(t-first, last-first)))]++
	}
	thin := 0
	for _, n := range counts {
		if n*stretches*5 < len(births) {
			thin++
		}
	}
	// Of the window: the births go on for so long, and up to so late.
	const long, late = 0.4, 0.6
	lasts := f.share(last-first) >= long && last-first >= noticeableWall
	return thin <= 2 && lasts && f.share(last-f.window.From) >= late
}

func seesLeaks(f *facts) bool { return withTrace(f) || f.hasLeakProof() }

// hasLeakProof trusts the leak profile, except at a program's exit, when all that main held is out of reach.
func (f *facts) hasLeakProof() bool {
	exit := f.Manifest.Exit
	return f.Digest.Leaks != nil && (exit.Reason == "" || exit.Signal != "")
}

// mayBeLeftByMain reports whether goroutines that cannot wake at the exit may have been of use until then: they
// are few, or workers that wait for more work. Those have had work at that place, and none of their kind has ended.
func (f *facts) mayBeLeftByMain(g digest.StackGroup) bool {
	if g.Count < fewestLeaked {
		return true
	}
	hadWork := slices.ContainsFunc(f.Handoffs, func(h watch.Handoff) bool { return h.Waiter.Place() == g.Place })
	someEnded := slices.ContainsFunc(f.Survivors, func(s *watch.Survivors) bool {
		return s.Stack.Place() == g.Place && s.Siblings.Lives.Count > 0
	})
	return g.State != trace.BlockedChanSend.String() && (f.Trace == nil || hadWork && !someEnded)
}

func (f *facts) leaksInProfile() []candidate {
	if f.Digest.Leaks == nil {
		return nil
	}
	groups := f.Digest.Leaks.Groups
	if !f.hasLeakProof() {
		groups = slices.DeleteFunc(slices.Clone(groups), f.mayBeLeftByMain)
	}
	if len(groups) == 0 {
		return nil
	}
	var leaked int64
	for _, g := range groups {
		leaked += g.Count
	}
	top := groups[0]
	creator := stack.Stack{{Func: top.CreatedBy.Func, File: top.CreatedBy.File, Line: top.CreatedBy.Line}}
	var c candidate
	c.Places, c.CostKind, c.Severity = f.locateOne(f.continued(framesOf(top), creator)), NoCost, Low
	if leaked >= fewestLeaked {
		c.Severity = High
	}
	c.Summary = fmt.Sprintf("%s can never wake, as nothing else can reach what they wait for; %s of them in %s.",
		units.Plural(leaked, "goroutine"), units.Count(top.Count), where(c.Places))
	c.Advice, c.Command = leakAdvice, f.command("report", "-show", "stacks")
	c.Evidence = evidence{"goroutines": float64(leaked)}
	return []candidate{c}
}

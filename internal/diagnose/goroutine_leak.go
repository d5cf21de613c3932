package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/gofunc"
	"github.com/goscope/goscope/internal/trace"
	"github.com/goscope/goscope/internal/units"
)

const (
	fewestLeaked = 15
	leakAdvice   = "Make sure that each has a way out: a buffered channel for a result that nobody may read, a context that is cancelled, a close, or a Stop."
)

// pile is the goroutines at one place that have outlived their kind.
type pile struct {
	*analysis.Survivors // the largest part
	place               analysis.Place
	births              []trace.Time
	// restless counts those that still wake up.
	restless int
}

func goroutineLeak(f *facts) *Finding {
	piles := slices.DeleteFunc(f.piles(), func(p *pile) bool { return !f.growsSteadily(p.births) })
	if len(piles) == 0 {
		return nil
	}
	slices.SortStableFunc(piles, func(a, b *pile) int { return cmp.Compare(len(b.births), len(a.births)) })
	p := piles[0]
	span := analysis.Window{From: p.births[0], To: p.births[len(p.births)-1]}
	rate := float64(len(p.births)) / span.Length().Seconds()
	fate, severity := fmt.Sprintf("blocked on %s and never woken again", p.State), High
	if p.restless > len(p.births)/2 {
		fate, severity = "waking now and then but never ending", Medium
	}
	where := "in " + name(p.place)
	if !p.Stack.IsUsers() && p.Sponsor.IsUsers() {
		where = fmt.Sprintf("in %s, on behalf of %s", gofunc.Short(p.Stack.Group()), name(p.place))
	}
	found := &Finding{
		Summary: fmt.Sprintf("Goroutines pile up %s, %s: %s so far, and %s more each second.", where, fate, units.Count(len(p.births)), units.Count(int64(rate+0.5))),
		Advice:  leakAdvice, Culprit: p.place, CostKind: NoCost, Severity: severity,
		Evidence: evidence{"goroutines": float64(len(p.births)), "per_second": rate},
		Command:  f.command("report", "-group", p.Stack.Group(), "-sort", "blocked"),
	}
	if p.Stack.IsUsers() && p.Sponsor.IsUsers() {
		found.Summary += fmt.Sprintf(" They are started by %v.", p.Sponsor.Place())
	}
	if p.Stack.Calls("net/http.(*persistConn).") {
		found.Advice = "Read and close every response's Body, and share one http.Client or Transport instead of making one for each request."
	}
	for _, other := range piles[1:min(len(piles), 4)] {
		found.Summary += fmt.Sprintf(" Another %s pile up in %v.", units.Count(len(other.births)), other.Stack.Place())
	}
	return found.during(span)
}

func (f *facts) piles() (list []*pile) {
	const firstWait = 5 * time.Millisecond
	byFunction := map[[2]string]*pile{}
	for _, s := range f.Survivors {
		place := s.Stack.Place()
		if !s.Stack.IsUsers() && s.Sponsor.IsUsers() {
			place = s.Sponsor.Place()
		}
		// A server's connections are its clients' to end.
		if !s.State.Blocked() || s.Stack.Group() == "net/http.(*conn).serve" && !s.Stack.IsUsers() {
			continue
		}
		key := [2]string{place.Func, s.Stack.Group()}
		p := byFunction[key]
		if p == nil {
			p = new(pile)
			byFunction[key], list = p, append(list, p)
		}
		if p.Survivors == nil || len(s.Each) > len(p.Each) {
			p.Survivors, p.place = s, place
		}
		// One that is no older than those that ended may just be in flight.
		young := max(2*firstWait, min(s.Siblings.LongestLife, 10*s.Siblings.Lives.Mean()))
		for _, life := range s.Each {
			woke := life.Length() > max(firstWait, f.window.To-life.To)
			if life.From > f.window.From && f.window.To-life.From > young && (woke || s.State != trace.BlockedSleep) {
				if p.births = append(p.births, life.From); woke {
					p.restless++
				}
			}
		}
	}
	return list
}

// growsSteadily sorts the births. A pool appears in one burst, or fills up early and then stays level.
func (f *facts) growsSteadily(births []trace.Time) bool {
	const parts = 8
	if len(births) < fewestLeaked {
		return false
	}
	slices.Sort(births)
	first, last := births[0], births[len(births)-1]
	var counts [parts]int
	for _, t := range births {
		counts[min(parts-1, int(parts*ratio(t-first, last-first)))]++
	}
	thin := 0
	for _, n := range counts {
		if n*parts*5 < len(births) {
			thin++
		}
	}
	return thin <= 2 && f.share(last-first) >= 0.4 && f.share(last-f.window.From) >= 0.6 && last-first >= noticeable
}

// hasLeakProof trusts the leak profile, except at a program's exit, when all that main held is out of reach.
func (f *facts) hasLeakProof() bool { return f.Digest.Leaks != nil && f.Manifest.Exit.Reason == "" }

func leakInProfile(f *facts) *Finding {
	leaks := f.Digest.Leaks
	if !f.hasLeakProof() || len(leaks.Groups) == 0 {
		return nil
	}
	top, severity := leaks.Groups[0], Low
	if leaks.Goroutines >= fewestLeaked {
		severity = High
	}
	return &Finding{
		Summary: fmt.Sprintf("%s can never wake, as nothing else can reach what they wait for; %s of them in %s.",
			units.Plural(leaks.Goroutines, "goroutine"), units.Count(top.Count), name(top.Place)),
		Advice: leakAdvice, Culprit: top.Place, CostKind: NoCost, Severity: severity,
		Evidence: evidence{"goroutines": float64(leaks.Goroutines)},
		Command:  f.command("report", "-show", "stacks"),
	}
}

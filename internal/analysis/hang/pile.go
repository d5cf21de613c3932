package hang

import (
	"cmp"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/format/dump"
	"github.com/goscope/goscope/internal/stack"
)

// fewestPiled is more goroutines than wait at one place by chance.
const fewestPiled = 1000

// Pile is very many goroutines at one place, with nobody to release them.
type Pile struct {
	*dump.Group // the largest part
	Count       int64
	LongestWait time.Duration
	// Before is how many there were in the first dump, if there are several.
	Before int64

	groups  []*group
	isLevel bool // across several dumps
}

type pileKey struct {
	place    stack.Place
	activity activity
}

func keyOf(g *group) pileKey { return pileKey{g.Stack[g.site].Place(), g.activity} }

// FindPiles returns them, the largest first.
func FindPiles(m Snapshot) (piles []*Pile) {
	if m.Goroutines < fewestPiled {
		return nil
	}
	groups, byKey := m.groups(), map[pileKey]*Pile{}
	var connections int64
	for _, g := range groups {
		p := byKey[keyOf(g)]
		if p == nil {
			p = &Pile{Group: g.Group}
			byKey[keyOf(g)], piles = p, append(piles, p)
		}
		p.Count, p.LongestWait, p.groups = p.Count+g.Count, max(p.LongestWait, g.LongestWait()), append(p.groups, g)
		// One that net/http keeps alive has no second goroutine.
		if g.State == "IO wait" && (g.Stack.Group() != stack.HTTPConnection || g.Stack.InModule()) {
			connections += g.Count
		}
	}
	firstGroups := groups
	if m.Earlier != nil {
		firstGroups = Snapshot{Dump: m.Series()[0], Progress: m.Progress}.groups()
	}
	for _, g := range firstGroups {
		if p := byKey[keyOf(g)]; p != nil {
			p.Before += g.Count
		}
	}
	piles = slices.DeleteFunc(piles, func(p *Pile) bool {
		p.isLevel = m.Earlier != nil && p.Count <= p.Before
		return p.Count < fewestPiled || p.isIdle(connections) || p.hasReleaser(groups)
	})
	slices.SortStableFunc(piles, func(a, b *Pile) int { return cmp.Compare(b.Count, a.Count) })
	return piles
}

// isIdle reports whether the goroutines may be waiting for work. Whoever sends, or wants a lock, has some.
func (p *Pile) isIdle(connections int64) bool {
	g := p.groups[0]
	switch {
	case g.activity <= awaitsClient:
		return true
	case g.activity >= awaitsForever:
		return false
	case connections >= p.Count/2: // a reader and a writer for each, or a long poll
		return true
	case p.Count >= p.Before+p.Before/4:
		return false
	}
	// Workers are started together, and wait in their own loop or on a Cond.
	isInLoop := g.site >= g.entry || g.activity == awaitsCond
	parents, waits := map[uint64]bool{}, map[time.Duration]bool{}
	for _, one := range g.members {
		parents[one.Parent], waits[one.Wait.Truncate(time.Minute)] = true, true
	}
	const few = 3
	switch {
	case parents[0]:
		// A profile has no more to go by. A worker may wait in a helper, and a pool stays level.
		return isInLoop || g.site+1 == g.entry || p.isLevel
	case len(parents) > fewestPiled/10:
		return false
	}
	return len(waits) <= few || isInLoop && parents[1] && !g.waitsSinceBirth()
}

// waitsSinceBirth reports whether the older a goroutine is, the longer it has waited. Work would have mixed that up.
func (g *group) waitsSinceBirth() bool {
	const samples = 20
	byAge := slices.SortedFunc(slices.Values(g.Each), func(a, b dump.Goroutine) int { return cmp.Compare(a.ID, b.ID) })
	step := max(1, len(byAge)/samples)
	for i := step; i < len(byAge); i += step {
		if byAge[i].Wait > byAge[i-step].Wait {
			return false
		}
	}
	return true
}

// hasReleaser reports whether the queue moves, or a goroutine is at work past that place, as behind a semaphore.
func (p *Pile) hasReleaser(groups []*group) bool {
	g := p.groups[0]
	waiting := g.Stack[callerOfPool(g.Stack)]
	return !g.progress.mayBeStuck() || slices.ContainsFunc(groups, func(other *group) bool {
		if !other.activity.isBusy() && !other.Stack.Meaning().Has(stack.RoundTrip) {
			return false
		}
		if g.activity == awaitsLock && isType(g.types[g.site]) && slices.Contains(other.types, g.types[g.site]) ||
			g.activity == awaitsPool && other.Stack.Meaning().Has(g.Stack.Meaning()&(stack.SQL|stack.Redis)) {
			return true
		}
		return g.Stack.Precedes(other.Stack) && g.Stack.Group() != "main.main" ||
			slices.ContainsFunc(other.Stack, func(f stack.Frame) bool { return f.Func == waiting.Func })
	})
}

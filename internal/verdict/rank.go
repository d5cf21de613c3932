package verdict

import (
	"cmp"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// candidate is a detector's proposal: this mechanism, at this place, accounts for
// these parts. Its Cost is the time that would go, if nothing else were in the way.
type candidate struct {
	Finding
	account *account // nil if the cost is not a part of any
	parts   parts
	// queue are the places of the goroutines that it accounts for, if it is about goroutines and not time.
	queue []stack.Place
	// movesWork says that the cure leaves as much to compute, so that it needs free cores.
	movesWork bool
	// unusual marks computing that is seldom the program's job: inside a dependency, or set-up that is repeated.
	unusual bool

	// isAccounted says that its detector also reads the accounts of requests, which then say it better.
	isAccounted bool
	// holdsUpClients says that others wait for it, although no request shows that.
	holdsUpClients bool
	// occasions is how often a latency that is no part of any account was added.
	occasions int64
	// noticeable, if set, is the least cost that counts in each of a server's requests.
	noticeable time.Duration

	// saving is that on all of a server's requests together.
	saving   time.Duration
	share    float64 // of the time that it is a saving on
	symptoms []*candidate
}

func (c *candidate) during(w trace.Window) candidate {
	if w.Length() > 0 {
		c.From, c.To = &w.From, &w.To
	}
	return *c
}

// rank returns the candidates that are worth showing, each symptom under its cause. They come in the detectors' order.
func (f *facts) rank(candidates []*candidate) []Finding {
	for _, c := range candidates {
		f.weigh(c)
	}
	switch f.subject {
	case OfRequests:
		candidates = f.weighForRequests(candidates)
	case OfTests, OfBenchmark:
		candidates = f.putDownToTests(candidates)
	}
	candidates = slices.DeleteFunc(candidates, func(c *candidate) bool { return !f.matters(c) })
	candidates = withoutRepeats(candidates)
	for _, c := range candidates {
		if c.saving > 0 && ratio(c.saving, f.requestTime()) >= severeShare {
			c.Severity = High
		}
	}
	candidates = fold(candidates, func(cause, c *candidate) bool {
		return c.liesInside(cause) && cause.liesInside(c) && cause.Cost >= c.Cost/2
	})
	slices.SortStableFunc(candidates, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(f.standingOf(a), f.standingOf(b)), cmp.Compare(b.surelySaved(), a.surelySaved()),
			cmp.Compare(b.share, a.share), cmp.Compare(b.Cost, a.Cost))
	})
	candidates = fold(candidates, func(cause, c *candidate) bool { return c.liesInside(cause) })
	return findingsOf(candidates)
}

// weigh turns a candidate's cost into what the subject would save.
func (f *facts) weigh(c *candidate) {
	if c.Cost == 0 {
		return
	}
	if c.CostKind == Latency {
		c.share = 1
		if c.account != nil {
			c.share = ratio(c.Cost, c.account.whole)
		}
		c.Severity = Medium
		if c.Cost >= severeLatency {
			c.Severity = High
		}
		return
	}
	if c.movesWork && c.From != nil {
		span := trace.Window{From: *c.From, To: *c.To}
		c.Cost = max(1, min(c.Cost, scaled(span.Length(), f.spareCores(span)/f.cores)))
	}
	c.Cost = min(c.Cost, max(1, f.elapsed.time))
	c.share = ratio(c.Cost, f.elapsed.whole)
	if f.share(c.Cost) >= severeShare {
		c.Severity = High
	}
	c.Severity = cmp.Or(c.Severity, Medium)
}

// matters is the one threshold. A candidate that has no cost has passed its own test if it has a severity.
func (f *facts) matters(c *candidate) bool {
	noticeable := map[CostKind]time.Duration{Wall: noticeableWall, Latency: noticeableLatency}[c.CostKind]
	if f.subject == OfRequests && c.account.isOfRequest() && !c.account.isTail {
		noticeable = cmp.Or(c.noticeable, noticeable)
	}
	if c.Cost == 0 || c.ID == Deadlock {
		return c.Severity != ""
	}
	return c.share >= worthShowing && c.Cost >= noticeable
}

// withoutRepeats keeps one of those that say the same of different accounts, or from different sources.
func withoutRepeats(candidates []*candidate) (kept []*candidate) {
	for _, c := range candidates {
		i := slices.IndexFunc(kept, func(k *candidate) bool {
			sameInside := k.Inside.Func == c.Inside.Func || k.account != c.account || k.account == nil
			sameID := k.ID == c.ID || k.ID == GoroutineLeak && c.ID == PileUp // the one is the other, seen over time
			return sameID && sameInside &&
				(k.Culprit.Func == c.Culprit.Func || k.account != c.account && areCopies(k.Culprit, c.Culprit))
		})
		if i < 0 {
			kept = append(kept, c)
			continue
		}
		better, other := kept[i], c
		if better.CostKind == Latency && c.saysMoreThan(better) {
			better, other = c, better
		}
		if better.account.isOfRequest() && other.account.isOfRequest() && better.account.of != other.account.of {
			better.saving += other.saving
		} else {
			better.saving = max(better.saving, other.saving)
		}
		better.Task = cmp.Or(better.Task, other.Task)
		kept[i] = better
	}
	return kept
}

// areCopies reports whether two places are one line of a closure, which has a name for each call that is inlined.
func areCopies(a, b stack.Place) bool { return a.File != "" && a.File == b.File && a.Line == b.Line }

// saysMoreThan compares with a saving on latency. One that names a task is preferred, unless it is much smaller.
func (c *candidate) saysMoreThan(other *candidate) bool {
	switch {
	case c.saving > 0 && other.saving > 0 && c.account.isOfRequest() != other.account.isOfRequest():
		return c.account.isOfRequest()
	case c.account.isOfRequest() && other.account.isOfRequest() && c.account.of == other.account.of:
		// What all of an endpoint's requests have says more than what its slow ones have.
		return other.account.isTail && !c.account.isTail && c.saving > other.saving ||
			c.account.isTail && c.saving >= other.saving
	case c.saving > 0 && other.saving > 0:
		return c.saving > other.saving
	case c.CostKind == Wall:
		return c.Cost > 0
	case (c.Task == "") == (other.Task == ""):
		return c.Cost > other.Cost
	case c.Task != "":
		return c.Cost > other.Cost/2
	}
	return c.Cost > 2*other.Cost
}

// surelySaved counts half of ordinary computing, of which nobody knows how much is needed.
func (c *candidate) surelySaved() time.Duration {
	if c.ID == CPUHotspot && !c.unusual {
		return c.saving / 2
	}
	return c.saving
}

// liesInside reports whether most of a candidate's time is another's too.
func (c *candidate) liesInside(other *candidate) bool {
	if c.ID == PileUp {
		return slices.Contains(other.queue, c.queue[0])
	}
	if c.account.isOfRequest() && c.account.isTail && other.account.isOfRequest() && !other.account.isTail {
		// What is wrong with all of an endpoint's requests at one place is worse in the slow ones.
		return c.account.of == other.account.of && c.Culprit.Func == other.Culprit.Func
	}
	if c.account == nil || c.account != other.account || len(c.parts) == 0 {
		return false
	}
	theirs := map[*part]bool{}
	for _, p := range other.parts {
		theirs[p] = true
	}
	shared := c.parts.where(func(p *part) bool { return theirs[p] })
	return ratio(shared.total(), c.parts.total()) > most
}

// fold moves each candidate under the first earlier one that is its cause.
func fold(candidates []*candidate, causes func(cause, c *candidate) bool) (kept []*candidate) {
	for _, c := range candidates {
		i := slices.IndexFunc(kept, func(cause *candidate) bool { return cause.ID != c.ID && causes(cause, c) })
		if i < 0 {
			kept = append(kept, c)
			continue
		}
		kept[i].symptoms = slices.Concat(kept[i].symptoms, []*candidate{c}, c.symptoms)
		c.symptoms = nil
	}
	return kept
}

// standing orders what savings cannot, since they are of different things or only bounds.
type standing int

const (
	endedTheRun standing = iota
	neverEnds
	curable       // a known cure saves a good part of the subject's time, or goroutines leak fast
	unusualWork   // a good part goes on computing that is seldom the job
	besideSubject // real, but not the program's own doing, or no part of the subject's time
	ordinary
)

func (f *facts) standingOf(c *candidate) standing {
	switch {
	case c.ID == HungTest:
		return endedTheRun
	case c.ID == Deadlock:
		return neverEnds
	case c.saving > 0:
		return curable
	case f.subject == OfRequests && c.Cost > 0:
		return besideSubject
	case c.ID == CPUHotspot && c.unusual && c.share >= goodCure:
		return unusualWork
	case c.ID == CPUHotspot:
		return ordinary
	case c.Cost == 0 && c.Severity == High:
		return curable
	case c.Cost == 0 || c.ID == CPUStarved || c.CostKind == Latency && (f.subject == OfElapsed || f.subject == OfTests):
		return besideSubject
	case c.share >= goodCure:
		return curable
	}
	return ordinary
}

func findingsOf(candidates []*candidate) []Finding {
	findings := []Finding{}
	for _, c := range candidates {
		if len(c.symptoms) > 0 {
			c.Symptoms = findingsOf(c.symptoms)
		}
		findings = append(findings, c.Finding)
	}
	return findings
}

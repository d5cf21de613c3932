package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/locks"
	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// LockContention is goroutines that queue for a lock.
const LockContention ID = "lock-contention"

const lockAdvice = "Hold the lock for less: do the slow work before or after it, and " +
	"only publish the result under it. If the section is short already, shard the data or give each goroutine its own."

// lockContention proposes the time that goroutines queue for a lock, and blames who holds it.
func lockContention(f *facts) []candidate {
	return slices.Concat(inEachAccount(behindLocks)(f), accounted(f.longLockWaits()), f.lockInProfile())
}

func seesLocks(f *facts) bool {
	p := f.Digest.Whole.LockHolders
	return withTrace(f) || p != nil && p.Duration > 0
}

func behindLocks(f *facts, a *account) (found []candidate) {
	var held tally.Tally
	for _, h := range f.Locks.Holds {
		held.Merge(h.Tally)
	}
	isBehind := func(p *part) bool {
		if p.Waiter.WaitsForOnce() || p.paces() { // set-up that the others need, or a rate limiter
			return false
		}
		// A holder that is merely preempted, or paused, is no fault of the lock's.
		return p.BehindLock && (a.of == nil || p.Reason != trace.Runnable) ||
			p.Reason == trace.BlockedSync && p.Stack.WaitsForLock()
	}
	behind := slices.Concat(a.parts, a.queued).where(isBehind)
	if a.of != nil {
		if len(behind) == 0 {
			return nil
		}
		at := f.holderOver(behind)
		c := a.propose(f, behind, at)
		c.Summary = fmt.Sprintf("%s behind a lock that is held in %s%s.", a.spends(c.Cost), where(at),
			f.mostly(behind, at))
		c.Advice = adviceAt(at, lockAdvice)
		// A library's lock is not the user's to change, but the work under it may be.
		if work := behind.where((*part).runs); at.Inside.Func != "" && ratio(work.total(), behind.total()) >= goodPart {
			_, advice := remedy(work)
			c.Advice = cmp.Or(advice, c.Advice)
		}
		return []candidate{*c}
	}
	if held.Count < often/2 {
		return nil
	}
	saving, span := f.lockSaving()
	waiters, contended := f.Locks.Waiters.Mean(f.window), f.Locks.Contended.Mean(f.window)
	// A trace does not tell one lock from another. The holders of little are taken to share that of the first.
	others := slices.DeleteFunc(slices.Clone(f.Locks.Holds[1:]), func(h *locks.Hold) bool {
		return ratio(h.Total, held.Total) < goodPart
	})
	rest := held.Total
	for _, hold := range append(others, f.Locks.Holds[0]) {
		share := ratio(hold.Total, held.Total)
		if hold == f.Locks.Holds[0] {
			share = ratio(rest, held.Total)
		}
		rest -= hold.Total
		at := f.holder(hold)
		section := a.parts.where(func(p *part) bool {
			return isBehind(p) || !p.paces() && p.located.Has(cmp.Or(at.Inside, at.Culprit).Func)
		})
		c := a.propose(f, section, at)
		c.Cost, c.movesWork = scaled(min(saving, section.total()), share), true
		c.Summary = fmt.Sprintf("For %s of the time goroutines queued for a lock, %.1f on average. "+
			"For %s of that it was held in %s%s.",
			units.Percent(contended), ratio(waiters, contended), units.Share(hold.Total, held.Total), where(at),
			f.mostly(f.partsOf(hold.ByStack), at))
		c.Advice = adviceAt(at, lockAdvice)
		c.Evidence = evidence{
			"contended_share": contended, "mean_waiters": ratio(waiters, contended),
			"handoffs": float64(held.Count), "holder_share": ratio(hold.Total, held.Total),
		}
		c.Command = f.command("report", "-show", "goroutines,contention")
		found = slices.Insert(found, 0, c.during(span))
	}
	return found
}

// lockSaving returns how much sooner the work would be done if the waiters ran, as far as they would find a core.
func (f *facts) lockSaving() (saving time.Duration, span trace.Window) {
	for step := range f.steps(f.window) {
		contended := f.Locks.Contended.Mean(step)
		if contended <= 0 {
			continue
		}
		unused, busy := f.Locks.Waiters.Mean(step)/contended, f.Busy.Mean(step)
		if busy >= most { // otherwise the holder waits too, and they could all wait at once
			unused = min(unused, f.spareCores(step))
		}
		saving += scaled(step.Length(), contended*unused/(unused+max(1, busy)))
		span = span.Cover(step)
	}
	return saving, span
}

// longLockWaits needs neither tasks nor a main that waits: it finds the long holds, and the long queues.
func (f *facts) longLockWaits() (found []candidate) {
	for _, hold := range f.Locks.Holds {
		section := f.partsOf(hold.ByStack)
		excused := section.where(func(p *part) bool { return p.Reason == trace.Runnable || p.paces() })
		if len(section) == 0 || ratio(excused.total(), section.total()) > most {
			continue
		}
		waits := hold.Long
		if queued := f.waitsEndedBy(hold); waits.Count < often/2 || queued.Mean() > waits.Mean() {
			waits = queued
		}
		if waits.Count < often/2 || hold.Count < often/2 || hold.Total < noticeableWall || f.coresAreFull(waits.Span) {
			continue
		}
		var c candidate
		c.Places = f.holder(hold)
		c.CostKind, c.Cost = Latency, waits.Mean()
		c.Summary = fmt.Sprintf("On %s, goroutines waited about %s for a lock that was held in %s%s.",
			units.Plural(waits.Count, "occasion"), units.Duration(c.Cost), where(c.Places),
			f.mostly(section, c.Places))
		c.Advice, c.Command = adviceAt(c.Places, lockAdvice), f.command("report", "-show", "goroutines,contention")
		c.Evidence = evidence{"handoffs": float64(waits.Count), "mean_ns": float64(c.Cost)}
		found = append(found, c.during(waits.Span))
	}
	return found
}

func (f *facts) waitsEndedBy(hold *locks.Hold) (waits tally.Tally) {
	unlock := hold.Unlock.Place()
	for _, h := range f.Handoffs {
		if h.State == trace.BlockedSync && h.Waker.Place() == unlock && !h.Waiter.WaitsForOnce() {
			waits.Merge(h.Tally)
		}
	}
	return waits
}

// lockInProfile has no cost, since a profile does not say whether the waiters would have found a core.
func (f *facts) lockInProfile() []candidate {
	p := f.Digest.Whole.LockHolders
	if p == nil || p.Duration == 0 || f.tracedMostOf(p.Duration) {
		return nil
	}
	holders := slices.DeleteFunc(weighSamples(p), func(w tally.Weighted) bool { return !w.Stack.WaitsForLock() })
	var c candidate
	c.Places = f.locate(holders)
	c.Via = stack.Place{}
	waited := time.Duration(weight(under(holders, c.Culprit.Func)))
	waiters := ratio(waited, p.Duration)
	if waiters < 1 || waited < noticeableWall {
		return nil
	}
	c.CostKind, c.Severity = Wall, Medium
	c.Summary = fmt.Sprintf("On average %.1f goroutines were queued for a lock that was held in %s. "+
		"Only a trace can tell how much time that cost.",
		waiters, where(c.Places))
	c.Advice, c.Command = adviceAt(c.Places, lockAdvice), f.command("report", "-show", "contention")
	c.Evidence = evidence{"mean_waiters": waiters}
	return []candidate{c}
}

package verdict

import (
	"fmt"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/stack"
	"github.com/goscope/goscope/internal/trace"
	"github.com/goscope/goscope/internal/units"
)

// poolExhausted proposes the waits for one of a limited number of connections or slots.
func poolExhausted(f *facts) (found []candidate) {
	for _, q := range f.queues(f.awaitsPool) {
		work := f.workOf(q.group).where(func(p *part) bool {
			return q.top.Waiter.Precedes(p.Stack) && !q.top.Waker.Precedes(p.Stack) || q.top.Waiter.Group() != q.group
		})
		size := max(1, ratio(work.total(), q.waits.Span.Length()))
		if size > crowd && q.atOnce() < 1.5 { // one feeder is held back by design
			continue
		}
		at := f.locateOne(q.top.Waiter)
		if q.top.Waiter.Group() != q.group {
			at = f.locateOne(f.withoutWrappers(q.top.Waiter))
		}
		c := f.proposeQueue(q, at)
		if c.CostKind == Wall && q.top.Waiter.Group() == q.group {
			c.Cost = scaled(c.Cost, q.atOnce()/(q.atOnce()+size))
		}
		c.Summary = fmt.Sprintf("Goroutines queue for a pool in %s, %.1f at a time and for %s each. "+
			"About %s at a time had a place in it%s.",
			where(at), q.atOnce(), units.Duration(q.waits.Mean()), workers(size), f.mostly(work, at))
		c.Advice = "Make the pool larger, if what is behind it can take more, or give each place back sooner: " +
			"hold it only for the work that needs it."
		c.Evidence = evidence{
			"waits": float64(q.waits.Count), "mean_ns": float64(q.waits.Mean()), "mean_waiters": q.atOnce(),
			"pool_size": size,
		}
		found = append(found, *c)
	}
	return found
}

// awaitsPool reports whether a wait ends when another goroutine gives back what it took for its own work.
func (f *facts) awaitsPool(h *analysis.Handoff) bool {
	switch {
	case h.Waiter.Meaning().Has(stack.AwaitsPool):
		return !h.Waiter.Meaning().Has(stack.Connects | stack.RoundTrip) // as when the pool opens one
	case h.Waiter.Group() == h.Waker.Group():
		// Stages that share one generic function are one group too, but there the waker seldom has to wait itself.
		return h.Waiter.Precedes(h.Waker) && ratio(h.ForBusy, h.Total) < most
	}
	// A semaphore that is taken before a go statement, and given back by that goroutine.
	startedThere := stack.Enclosing(h.Waker.Place().Func) == stack.Enclosing(h.Waiter.Place().Func)
	wakers := f.groups[h.Waker.Group()]
	oneEach := wakers != nil && wakers.Count > h.Count/2
	return h.State == trace.BlockedChanSend && startedThere && oneEach && !f.takesBeforeWork(h)
}

package verdict

import (
	"fmt"
	"slices"

	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/analysis/watch"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// PoolExhausted is waits for a place in a pool.
const PoolExhausted ID = "pool-exhausted"

// poolExhausted proposes the waits for one of a limited number of connections or slots.
func poolExhausted(f *facts) (found []candidate) {
	inTasks := f.behindPools()
	for _, q := range f.queues(f.poolOf) {
		setting := q.top.Waiter.PoolSetting()
		isSamePool := func(c candidate) bool { return c.Advice == poolAdvice(setting) }
		if setting != "" && slices.ContainsFunc(inTasks, isSamePool) {
			continue
		}
		work := f.workInPool(q)
		size := max(1, ratio(work.total(), q.waits.Span.Length()))
		if known := f.PoolSizes[setting]; known > 0 {
			size = float64(known)
		}
		if size > crowd && q.atOnce() < several { // one feeder is held back by design
			continue
		}
		at := f.poolUser(q)
		c := f.proposeQueue(q, at)
		if c.CostKind == Wall && q.isAmongPeers() {
			c.Cost = scaled(c.Cost, q.atOnce()/(q.atOnce()+size))
		}
		c.Summary = fmt.Sprintf("Goroutines queue for a pool in %s, %.1f at a time and for %s each. "+
			"About %s at a time had a place in it%s.",
			where(at), q.atOnce(), units.Duration(q.waits.Mean()), workers(size), f.mostly(work, at))
		c.Advice = poolAdvice(setting)
		c.Evidence = evidence{
			"waits": float64(q.waits.Count), "mean_ns": float64(q.waits.Mean()), "mean_waiters": q.atOnce(),
			"pool_size": size,
		}
		found = append(found, *c)
	}
	return append(inTasks, found...)
}

// workInPool returns what goroutines do while they have a place.
// For the waiters' peers, that is what lies between a line that takes one and a line that gives one back.
func (f *facts) workInPool(q *queue) parts {
	var takes, givesBack []stack.Stack
	var inOtherQueues []critical.StackTime
	for i := range f.Handoffs {
		switch h := &f.Handoffs[i]; {
		case h.Waiter.Place() == q.top.Waiter.Place() && isQueueWait(h):
			takes, givesBack = append(takes, h.Waiter), append(givesBack, h.Waker)
		case h.Waiter.Group() == q.top.Waiter.Group() && isQueueWait(h):
			inOtherQueues = append(inOtherQueues, timeOf(h))
		}
	}
	return slices.Concat(f.workOf(q.groups...), f.partsOf(inOtherQueues)).where(func(p *part) bool {
		hasTaken := slices.ContainsFunc(takes, func(take stack.Stack) bool { return take.Precedes(p.Stack) })
		return p.Stack.Group() != q.top.Waiter.Group() || hasTaken && slices.ContainsFunc(givesBack, p.Stack.Precedes)
	})
}

// poolUser returns the function that both takes a place and gives it back, which looks through a pool's own Get.
func (f *facts) poolUser(q *queue) Places {
	takes := q.top.Waiter
	if !q.isAmongPeers() {
		return f.locateOne(f.withoutWrappers(takes))
	}
	at := f.locateOne(takes)
	own := f.framesOf(takes, stack.Own)
	for _, frame := range own[:min(len(own), 2)] {
		if slices.ContainsFunc(f.Handoffs, func(h watch.Handoff) bool {
			return h.Waiter.Place() == takes.Place() && h.Waker.Has(frame.Func)
		}) {
			at.Culprit = frame.Place()
			break
		}
	}
	return at
}

// poolOf returns the function in which a wait for a pool is, or "" if it is no such wait.
func (f *facts) poolOf(h *watch.Handoff) string {
	if !f.awaitsPool(h) {
		return ""
	}
	return h.Waiter.Place().Func
}

// takesItself reports whether the waker, earlier in its code, waits at the same place as the waiter does.
func (f *facts) takesItself(h *watch.Handoff) bool {
	return slices.ContainsFunc(f.Handoffs, func(own watch.Handoff) bool {
		return own.State == h.State && own.Waiter.Precedes(h.Waker) && own.Waiter.Place() == h.Waiter.Place()
	})
}

// awaitsPool reports whether a wait ends when another goroutine gives back what it took for its own work.
func (f *facts) awaitsPool(h *watch.Handoff) bool {
	switch {
	case h.Waiter.Meaning().Has(stack.AwaitsPool):
		return !h.Waiter.Meaning().Has(stack.Connects | stack.RoundTrip) // as when the pool opens one
	case f.takesItself(h):
		// Stages that share one generic function look the same, but there the waker seldom has to wait itself.
		return ratio(h.ForBusy, h.Total) < most
	}
	// A semaphore that is taken before a go statement, and given back by that goroutine.
	startedThere := stack.Enclosing(h.Waker.Place().Func) == stack.Enclosing(h.Waiter.Place().Func)
	wakers := f.groups[h.Waker.Group()]
	oneEach := wakers != nil && wakers.Count > h.Count/2
	return h.State == trace.BlockedChanSend && startedThere && oneEach && !f.takesBeforeWork(h)
}

package verdict

import (
	"fmt"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/stack"
)

// queue is the waits of some goroutines that one group ended, by taking work from them or by giving something back.
type queue struct {
	group string
	waits analysis.Tally
	// forBusy is the part of them that was for goroutines with no idle time.
	forBusy time.Duration
	top     *analysis.Handoff
}

// queues returns the hand-offs of one kind, by the group that ends them.
func (f *facts) queues(isKind func(*analysis.Handoff) bool) (list []*queue) {
	for i := range f.Handoffs {
		h := &f.Handoffs[i]
		if f.share(h.Total) < negligible || !isQueueWait(h) || !isKind(h) {
			continue
		}
		group := h.Waker.Group()
		at := slices.IndexFunc(list, func(q *queue) bool { return q.group == group })
		if at < 0 {
			at, list = len(list), append(list, &queue{group: group, top: h})
		}
		q := list[at]
		q.waits.Merge(h.Tally)
		q.forBusy += h.ForBusy
		if h.ForBusy > 2*q.top.ForBusy && h.Total > q.top.Total/often {
			q.top = h
		}
	}
	return slices.DeleteFunc(list, func(q *queue) bool { return q.waits.Count < often || f.groups[q.group] == nil })
}

// isQueueWait reports whether a module's code, or a pipe, waited for another of the program's goroutines.
func isQueueWait(h *analysis.Handoff) bool {
	if !analysis.QueueWaits.Has(h.State) || len(h.Waker) == 0 || !h.Waiter.InModule() {
		return false
	}
	return h.Waiter.Meaning().Has(stack.AwaitsPool) ||
		h.Waker.InModule() && !h.Waiter.Library().Calls("net", "testing.", "os/")
}

// atOnce returns how many goroutines wait in the queue, on average.
func (q *queue) atOnce() float64 { return ratio(q.waits.Total, q.waits.Span.Length()) }

// heldUp returns the time for which one of those that use a queue stands in it.
func (f *facts) heldUp(q *queue) time.Duration {
	span, users := q.waits.Span.Length(), 1.0
	if g := f.groups[q.top.Waiter.Group()]; g != nil && g.Name != q.group {
		users = max(1, ratio(g.Total, span))
	}
	return min(span, scaled(q.waits.Total, 1/users))
}

// workOf returns what a group does apart from waiting in queues, summed over its goroutines.
func (f *facts) workOf(group string) parts {
	var waits []analysis.Leg
	for i := range f.Handoffs {
		if h := &f.Handoffs[i]; h.Waiter.Group() == group && !isQueueWait(h) {
			waits = append(waits, analysis.Leg{Stack: h.Waiter, State: h.State.String(), Reason: h.State,
				Tally: h.Tally, Timer: h.Timer})
		}
	}
	return slices.Concat(f.partsOf(waits), f.work.where(func(p *part) bool { return p.Stack.Group() == group }))
}

// takesBeforeWork reports whether a hand-off stands before the waker's main work in its code,
// as when it takes an item. One that stands after the work delivers a result, or gives back a slot.
func (f *facts) takesBeforeWork(h *analysis.Handoff) bool {
	work := f.workOf(h.Waker.Group())
	before := work.where(func(p *part) bool { return h.Waker.Precedes(p.Stack) })
	after := work.where(func(p *part) bool { return p.Stack.Precedes(h.Waker) })
	return before.total() > after.total()
}

// proposeQueue proposes elapsed time if the critical path runs through those whom the queue waits for, or through
// the queue itself. Otherwise nothing ends sooner without it, and the cost is what each waiter loses.
func (f *facts) proposeQueue(q *queue, at Places) *candidate {
	onPath := f.elapsed.parts.where(func(p *part) bool {
		return p.Stack.Group() == q.group && !p.OnBehalf || p.Stack.Has(q.group) ||
			p.Reason.Blocked() && p.Stack.Place() == q.top.Waiter.Place()
	})
	c := f.elapsed.propose(f, onPath, at)
	c.Cost, c.movesWork = min(c.Cost, f.heldUp(q)), true
	if f.share(onPath.total()) < worthShowing {
		c.account, c.CostKind, c.Cost = nil, Latency, q.top.Mean()
		if f.coresAreFull(q.waits.Span) {
			c.Cost = 0
		}
	}
	c.Command = f.command("profile", "-type", "wall", "-group", q.group)
	c.during(q.waits.Span)
	return c
}

func workers(size float64) string {
	if size < 1.5 {
		return "one goroutine"
	}
	return fmt.Sprintf("%.0f goroutines", size)
}

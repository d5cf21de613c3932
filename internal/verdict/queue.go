package verdict

import (
	"fmt"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/analysis/watch"
	"github.com/goscope/goscope/internal/stack"
)

// queue is the waits of some goroutines that others ended, by taking work from them or by giving something back.
type queue struct {
	key string
	// groups are those of the others.
	groups []string
	waits  tally.Tally
	// forBusy is the part of them that was for goroutines with no idle time.
	forBusy time.Duration
	top     *watch.Handoff
}

// queues returns the hand-offs of one kind, by a key that is "" for any other.
func (f *facts) queues(keyOf func(*watch.Handoff) string) (list []*queue) {
	for i := range f.Handoffs {
		h := &f.Handoffs[i]
		group := h.Waker.Group()
		if f.share(h.Total) < negligible || !isQueueWait(h) || f.groups[group] == nil {
			continue
		}
		key := keyOf(h)
		at := slices.IndexFunc(list, func(q *queue) bool { return q.key == key })
		if at < 0 {
			at, list = len(list), append(list, &queue{key: key, top: h})
		}
		q := list[at]
		if !slices.Contains(q.groups, group) {
			q.groups = append(q.groups, group)
		}
		q.waits.Merge(h.Tally)
		q.forBusy += h.ForBusy
		if h.ForBusy > 2*q.top.ForBusy && h.Total > q.top.Total/often {
			q.top = h
		}
	}
	return slices.DeleteFunc(list, func(q *queue) bool { return q.waits.Count < often || q.key == "" })
}

// isQueueWait reports whether a module's code, or a pipe, waited for another of the program's goroutines.
func isQueueWait(h *watch.Handoff) bool {
	if !watch.QueueWaits.Has(h.State) || len(h.Waker) == 0 || !h.Waiter.InModule() {
		return false
	}
	return h.Waiter.Meaning().Has(stack.AwaitsPool) ||
		h.Waker.InModule() && !h.Waiter.Library().Calls("net", "testing.", "os/")
}

// atOnce returns how many goroutines wait in the queue, on average.
func (q *queue) atOnce() float64 { return ratio(q.waits.Total, q.waits.Span.Length()) }

// isAmongPeers reports whether those who wait are of the same kind as those whom they wait for.
func (q *queue) isAmongPeers() bool { return slices.Contains(q.groups, q.top.Waiter.Group()) }

// isWorkOf reports whether a part of a request's path is the work of a queue's stage, or of goroutines that it starts.
func (f *facts) isWorkOf(q *queue, p *part) bool {
	isStarted := func(b watch.Births) bool {
		return slices.Contains(q.groups, b.Stack.Group()) && p.Stack.Has(b.Group)
	}
	return p.Stack.Phase() != stack.Handling &&
		(slices.ContainsFunc(q.groups, p.Stack.Has) || slices.ContainsFunc(f.Births, isStarted))
}

// heldUp returns the time for which one of those that use a queue stands in it.
func (f *facts) heldUp(q *queue) time.Duration {
	span, users := q.waits.Span.Length(), 1.0
	if g := f.groups[q.top.Waiter.Group()]; g != nil && !q.isAmongPeers() {
		users = max(1, ratio(g.Total, span))
	}
	return min(span, scaled(q.waits.Total, 1/users))
}

// workOf returns what groups do apart from waiting in queues, summed over their goroutines.
func (f *facts) workOf(groups ...string) parts {
	var waits []critical.StackTime
	for i := range f.Handoffs {
		if h := &f.Handoffs[i]; slices.Contains(groups, h.Waiter.Group()) && !isQueueWait(h) && !awaitsRequest(h) {
			waits = append(waits, timeOf(h))
		}
	}
	return slices.Concat(f.partsOf(waits), f.work.where(func(p *part) bool {
		return slices.Contains(groups, p.Stack.Group())
	}))
}

func awaitsRequest(h *watch.Handoff) bool {
	return h.Waiter.Phase() == stack.Reading || h.Waiter.Calls("net/http.(*connReader).backgroundRead")
}

// takesBeforeWork reports whether a hand-off stands before the waker's main work in its code,
// as when it takes an item. One that stands after the work delivers a result, or gives back a slot.
func (f *facts) takesBeforeWork(h *watch.Handoff) bool {
	work := f.workOf(h.Waker.Group())
	before := work.where(func(p *part) bool { return h.Waker.Precedes(p.Stack) })
	after := work.where(func(p *part) bool { return p.Stack.Precedes(h.Waker) })
	return before.total() > after.total()
}

// proposeQueue proposes elapsed time if the critical path runs through those whom the queue waits for, or through
// the queue itself. Otherwise nothing ends sooner without it, and the cost is what each waiter loses.
func (f *facts) proposeQueue(q *queue, at Places) *candidate {
	onPath := f.elapsed.parts.where(func(p *part) bool {
		return slices.ContainsFunc(q.groups, p.Stack.Has) || slices.Contains(q.groups, p.Stack.Group()) ||
			p.Reason.Blocked() && p.Stack.Place() == q.top.Waiter.Place()
	})
	c := f.elapsed.propose(f, onPath, at)
	c.Cost, c.movesWork = min(c.Cost, f.heldUp(q)), true
	if f.subject == OfRequests || f.share(onPath.total()) < worthShowing ||
		f.Program != nil && f.Program.Of != critical.OfMain {
		c.account, c.CostKind, c.Cost = nil, Latency, q.top.Mean()
		c.occasions = q.top.Count
		if f.coresAreFull(q.waits.Span) {
			c.Cost = 0
		}
	}
	c.Command = f.command("profile", "-type", "wall", "-group", q.top.Waker.Group())
	c.during(q.waits.Span)
	return c
}

func workers(size float64) string {
	if size < several {
		return "one goroutine"
	}
	return fmt.Sprintf("%.0f goroutines", size)
}

package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/analysis/watch"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// ChannelBottleneck is a stage of a pipeline that cannot keep up.
const ChannelBottleneck ID = "channel-bottleneck"

const widenStage = "Run that stage on more goroutines, or make it cheaper, for instance by batching. " +
	"A larger buffer only hides the queue for a while."

// channelBottleneck proposes the waits to hand work to a stage that cannot keep up.
func channelBottleneck(f *facts) (found []candidate) {
	for _, q := range f.stages {
		span, all := q.waits.Span, f.workOf(q.groups...)
		work := all.where(isStagesWork)
		size := ratio(work.total(), span.Length())
		computes := ratio(work.where((*part).runs).total(), work.total()) > most
		// Stages that share one generic function are one group, in which only some goroutines are busy.
		waitsItself := ratio(q.forBusy, q.waits.Total) < goodPart && f.share(q.forBusy) < goodPart
		isBusy := ratio(work.total(), all.total()) >= most && ratio(work.total(), f.heldUp(q)) >= goodPart
		if waitsItself || !isBusy {
			found = append(found, f.requestsBehind(q)...)
			continue
		}
		if !computes && (size > crowd || f.readsAhead(q, work)) || f.mayThrottle(q, work) {
			continue
		}
		for _, p := range work {
			p.located = f.continued(p.Stack, q.top.Waiter)
		}
		at := f.locate(work.weighted())
		taker := f.locateOne(q.top.Waker)
		at.Inside = cmp.Or(at.Inside, taker.Inside) // a dependency's goroutine may run the user's callbacks
		c := f.proposeQueue(q, at)
		c.Summary = fmt.Sprintf("%s was held up for %s of the time, "+
			"handing work to %s, which cannot keep up although cores are free. That stage is %s%s.",
			name(f.locateOne(q.top.Waiter).Culprit), units.Percent(f.share(f.heldUp(q))),
			name(cmp.Or(taker.Inside, taker.Culprit)), workers(size), f.mostly(work, taker))
		c.Advice = widenStage
		if computes {
			c.Advice = adviceAt(at, c.Advice)
		}
		c.Evidence = evidence{
			"blocked_sends": float64(q.waits.Count), "blocked_share": f.share(f.heldUp(q)), "stage_goroutines": size,
			"spare_cores": f.spareCores(span),
		}
		found = append(found, *c)
	}
	return found
}

func isStagesWork(p *part) bool { return !p.paces() && !p.Stack.WaitsForLock() }

// requestsBehind is for a stage that waits for other goroutines itself. The
// paths of the requests that stand in its queue show where those spend the time.
func (f *facts) requestsBehind(q *queue) (found []candidate) {
	if f.subject != OfRequests || q.top.State != trace.BlockedChanSend || q.top.Waiter.Phase() != stack.Handling {
		return nil
	}
	for _, a := range f.subjectAccounts() {
		work := a.parts.where(func(p *part) bool { return f.isWorkOf(q, p) && isStagesWork(p) })
		if len(work) == 0 || f.coresAreFull(q.waits.Span) {
			continue
		}
		taker := f.locateOne(q.top.Waker)
		c := a.propose(f, work, f.locate(work.weighted()))
		c.Cost = min(c.Cost, q.waits.Total/time.Duration(a.count()))
		c.Summary = fmt.Sprintf("%s handing work to %s, which cannot keep up although cores are free%s.",
			a.spends(c.Cost), name(taker.Culprit), f.mostly(work, taker))
		c.Advice, c.Evidence["blocked_sends"] = widenStage, float64(q.waits.Count)
		found = append(found, *c)
	}
	return found
}

// stageOf returns the group that a wait hands work to, or "" if it is no such wait.
func (f *facts) stageOf(h *watch.Handoff) string {
	if f.awaitsPool(h) || !f.handsOver(h) {
		return ""
	}
	return h.Waker.Group()
}

// mayThrottle reports whether a stage only sleeps, and nothing shows that
// the work arrives at a pace which it fails to keep.
func (f *facts) mayThrottle(q *queue, work parts) bool {
	asleep := work.where(func(p *part) bool { return p.waitsForTimer() && !f.inLibraryCall(p.Stack) })
	// A source that has fallen behind its ticker no longer waits for it, so a few waits at any time must do.
	timed := slices.ContainsFunc(f.Timed, func(w tally.Weighted) bool {
		return w.Weight > 1 && !slices.Contains(q.groups, w.Stack.Group())
	})
	return ratio(asleep.total(), work.total()) > most && !timed && len(f.servers) == 0
}

// readsAhead reports whether the senders do little but fetch the next item for
// main. That is a loop and no pipeline, so what main waits for says more.
func (f *facts) readsAhead(q *queue, work parts) bool {
	sender := q.top.Waiter
	return slices.Equal(q.groups, []string{"main.main"}) && sender.Phase() != stack.Handling &&
		ratio(f.workOf(sender.Group()).total(), work.total()) < minorShare
}

// handsOver reports whether the waiter had something to hand over, and was not idle for want of work.
func (f *facts) handsOver(h *watch.Handoff) bool {
	switch library := h.Waker.Library(); {
	case h.State == trace.BlockedChanSend || library.Calls("runtime.chanrecv"):
		return true
	case h.State == trace.BlockedChanReceive || library.Calls("runtime.chansend", "runtime.closechan"):
		return f.awaitsReply(h)
	}
	// A select or a Cond at both ends hides the direction.
	return f.takesBeforeWork(h)
}

// awaitsReply reports whether several goroutines queue for the answers of one that does nothing else.
func (f *facts) awaitsReply(h *watch.Handoff) bool {
	server := h.Waker.Group()
	if server == h.Waiter.Group() || ratio(h.Total, h.Span.Length()) < 2 {
		return false
	}
	// It was a client that last woke the server, or waited for it, earlier in the code that now waits.
	return slices.ContainsFunc(f.Handoffs, func(request watch.Handoff) bool {
		woke := request.Waiter.Group() == server && request.Waker.Precedes(h.Waiter) &&
			request.State != trace.BlockedChanSend
		return woke && request.Waker.Place().Func == h.Waiter.Place().Func
	})
}

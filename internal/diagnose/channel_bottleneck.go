package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/trace"
	"github.com/goscope/goscope/internal/units"
)

// stage is a group of goroutines that others wait for, to hand it work.
type stage struct {
	name    string
	senders analysis.Tally
	// forBusy is the part of their waiting that was for goroutines with no idle time.
	forBusy time.Duration
	busiest *analysis.Handoff
}

// A larger pool that waits, and does not compute, is taken for a limit that someone chose.
const largestWaitingStage = 4.5

func channelBottleneck(f *facts) *Finding {
	var worst *Finding
	for _, s := range f.stages() {
		if found := f.bottleneck(s); found != nil && (worst == nil || found.Cost > worst.Cost) {
			worst = found
		}
	}
	return worst
}

func (f *facts) stages() (list []*stage) {
	for i := range f.Handoffs {
		h := &f.Handoffs[i]
		if f.share(h.Total) < 0.01 || !isQueueWait(h) || !f.isSender(h) {
			continue
		}
		group := h.Waker.Group()
		at := slices.IndexFunc(list, func(s *stage) bool { return s.name == group })
		if at < 0 {
			at, list = len(list), append(list, &stage{name: group, busiest: h})
		}
		list[at].senders.Merge(h.Tally)
		if list[at].forBusy += h.ForBusy; h.ForBusy > 2*list[at].busiest.ForBusy {
			list[at].busiest = h
		}
	}
	return list
}

// isQueueWait reports whether the program's own code, or a pipe, waited for another of its goroutines.
func isQueueWait(h *analysis.Handoff) bool {
	return analysis.QueueWaits.Has(h.State) && h.Waiter.IsUsers() && h.Waker.IsUsers() && !h.Waiter.Library().Calls("net", "testing.", "os/")
}

var sendingWords = strings.Fields("put push enqueue add send submit write publish emit offer post dispatch acquire")

var queueWords = append(strings.Fields("pop get take dequeue recv receive next release"), sendingWords...)

// userOf looks through the methods of a queue, to the code that uses it.
func userOf(s analysis.Stack) analysis.Place {
	return placeBeyond(s, func(words []string) bool { return len(words) == 1 && slices.Contains(queueWords, words[0]) })
}

// isSender reports whether the waiter had something to hand over, and was not idle for want of work.
func (f *facts) isSender(h *analysis.Handoff) bool {
	switch {
	case h.State == trace.BlockedChanSend || h.Waker.Library().Calls("runtime.chanrecv"):
		return true
	case h.State == trace.BlockedChanReceive || h.Waker.Library().Calls("runtime.chansend", "runtime.closechan"):
		return f.awaitsReply(h)
	}
	// A select or a Cond at both ends hides the direction.
	return speaksOf(nearest(h.Waiter, 1), sendingWords) || f.isMiddle(h)
}

// awaitsReply reports whether several goroutines queue for the answers of one that does nothing else.
func (f *facts) awaitsReply(h *analysis.Handoff) bool {
	server, clients := f.groups[h.Waker.Group()], f.groups[h.Waiter.Group()]
	if server == nil || clients == nil || server == clients || ratio(h.Total, h.Span.Length()) < 2 {
		return false
	}
	// It was a client that last woke the server, from earlier in the function that now waits.
	return slices.ContainsFunc(f.Handoffs, func(request analysis.Handoff) bool {
		asked, waits := request.Waker.Place(), h.Waiter.Place()
		return asked.Func == waits.Func && asked.Line < waits.Line && request.Waiter.Group() == server.Name && request.State != trace.BlockedChanSend
	})
}

// isMiddle reports whether the waker also keeps others waiting at a later line, as a stage does that receives and then sends.
func (f *facts) isMiddle(h *analysis.Handoff) bool {
	receives := h.Waker.Place()
	return slices.ContainsFunc(f.Handoffs, func(next analysis.Handoff) bool {
		sends := next.Waker.Place()
		return next.Count >= h.Count/2 && sends.Func == receives.Func && sends.Line > receives.Line
	})
}

func (f *facts) bottleneck(s *stage) *Finding {
	group, span := f.groups[s.name], s.senders.Span
	blocked := min(s.senders.Total, span.Length())
	if group == nil || s.senders.Count < 5 || f.share(blocked) < 0.35 || blocked < 2*noticeable {
		return nil
	}
	// Time at its own gate is a semaphore's queue, and not part of the stage.
	var gate, idle, paced time.Duration
	for i := range f.Handoffs {
		switch h := &f.Handoffs[i]; {
		case h.Waiter.Group() != s.name:
		case isQueueWait(h) && h.Waker.Group() == s.name && f.isSender(h):
			gate += h.Total
		case isQueueWait(h):
			idle += h.Total
		case isPacing(h):
			paced += h.Total
		}
	}
	working := group.Total - gate - idle - paced
	size, computes := ratio(working, span.Length()), ratio(group.Exec, working) > 0.5
	// Stages that share one generic function are one group, in which only some goroutines are busy.
	if f.share(s.forBusy) >= 0.35 {
		idle = 0
	}
	if f.share(idle+paced) > 0.25*max(1, size) || size < 0.6 || f.spareCores(span) < max(0.4, f.cores/4) || !computes && size > largestWaitingStage {
		return nil
	}
	culprit, how := f.workOf(s, group)
	found := &Finding{
		Summary: fmt.Sprintf("%s was held up for %s of the time, handing work to %s, which cannot keep up although cores are free. That stage is %s%s.",
			name(userOf(s.busiest.Waiter)), units.Percent(f.share(blocked)), name(userOf(s.busiest.Waker)), workers(size), how),
		Advice:  "Run that stage on more goroutines, or make it cheaper, for instance by batching. A larger buffer only hides the queue for a while.",
		Culprit: culprit, CostKind: Wall, Cost: blocked,
		Evidence: evidence{"blocked_sends": float64(s.senders.Count), "blocked_share": f.share(blocked), "stage_goroutines": size, "spare_cores": f.spareCores(span)},
		Command:  f.command("profile", "-type", "wall", "-group", s.name),
	}
	if computes {
		found.Cost = scaled(blocked, f.spareCores(span)/f.cores)
	}
	return found.during(span)
}

var pacingWords = strings.Fields("limit limiter throttle pace paced rate tick")

// isPacing reports whether a goroutine holds itself back, on a ticker or a rate limiter.
func isPacing(h *analysis.Handoff) bool {
	timed := len(h.Waker) == 0 && (h.State == trace.BlockedSleep || h.State == trace.BlockedSelect)
	return len(h.Waker) == 0 && h.State == trace.BlockedChanReceive ||
		timed && (h.Waiter.Calls("golang.org/x/time/rate.", "go.uber.org/ratelimit.") || speaksOf(nearest(h.Waiter, 1), pacingWords))
}

func workers(size float64) string {
	if size < 1.5 {
		return "one goroutine"
	}
	return fmt.Sprintf("%.0f goroutines", size)
}

// workOf finds where a stage's time goes: on the critical path, or else by its waits and samples.
func (f *facts) workOf(s *stage, group *analysis.Group) (analysis.Place, string) {
	legs, sum := f.onPath(func(l *analysis.Leg) bool { return l.Stack.Group() == s.name })
	if f.share(sum.Total) < 0.2 {
		legs = nil
		for _, h := range f.Handoffs {
			if h.Waiter.Group() == s.name && !isQueueWait(&h) && h.Total > group.Exec {
				legs = append(legs, analysis.Leg{Stack: h.Waiter, State: h.State.String(), Tally: h.Tally})
			}
		}
	}
	stacks := weighLegs(legs)
	if len(stacks) == 0 {
		stacks = slices.DeleteFunc(slices.Clone(f.Sampled), func(w analysis.Weighted) bool { return w.Stack.Group() != s.name })
	}
	if len(stacks) == 0 {
		return userOf(s.busiest.Waker), ""
	}
	culprit, _ := culpritOf(stacks)
	return culprit, doing(legs, userOf(s.busiest.Waker))
}

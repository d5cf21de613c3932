package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/analysis/watch"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Stall is work that a timer holds up.
const Stall ID = "stall"

// stallKind is a way in which a timer holds up work that has begun.
type stallKind struct{ how, advice string }

var (
	timeout = &stallKind{"until a timeout ends the wait",
		"Find why the other side never answered, " +
			"and let the event itself end the wait, through a channel, a context or a close."}
	backOff = &stallKind{"in a back-off between attempts",
		"Find why the attempts fail. " +
			"Do not try again after an error that will not pass, or wait after the last attempt."}
	poll = &stallKind{
		"in a loop that does nothing between its sleeps, as a poll does",
		"Let the event itself end the wait, through a channel, a context or a close, instead of a poll.",
	}
	overslept = &stallKind{
		"asleep while another goroutine waits for it to end",
		"Wait in a select on a channel or a context as well as on the timer, so that a stop ends the wait at once.",
	}
	rateLimit = &stallKind{"waiting for its turn at a rate limiter",
		"Raise the limiter's rate or burst, if what is behind it can take more. " +
			"Otherwise make fewer calls, or refuse a request at once instead of letting it queue."}
	libraryTimer = &stallKind{"waiting for a timer in the middle of a call",
		"The call waits out a back-off, a poll or a timeout of the library's. " +
			"Find what it waits for, and look for an option that shortens the wait."}
)

// stall proposes the waits for a timer that hold up one piece of work.
// Where pacing would look the same, it proposes nothing.
func stall(f *facts, a *account) (found []candidate) {
	kinds := map[*part]*stallKind{}
	stalls := a.parts.where(func(p *part) bool {
		kinds[p] = f.stallKindOf(a, p)
		return kinds[p] != nil
	})
	for _, s := range f.byPlace(stalls) {
		top, waits := s.parts.heaviest(), s.parts.tally()
		c := a.propose(f, s.parts, s.Places)
		if a.of == nil && !top.standsIn {
			// While others work, it may be their work that is waited for.
			c.Cost = min(c.Cost, waits.Span.Length()-f.busyTime(waits.Span))
			c.Command = f.command(append([]string{"profile", "-type", "wall"}, windowFlags(waits.Span)...)...)
		}
		how := kinds[top].how
		if a.of == nil || waits.Count > 1 { // a mean task may have a small part of one wait
			how += " (" + units.Plural(waits.Count, "wait") + ")"
			c.Evidence["waits"] = float64(waits.Count)
		}
		c.Summary = fmt.Sprintf("%s in %s, %s.", a.spends(c.Cost), where(s.Places), how)
		if t := top.Timer; t != nil && t.Lone.Count > 0 && f.isBetweenAttempts(top) {
			// One pause before a second attempt, now and then, is the retry at
			// work. The waits that follow it hold the work up.
			c.Cost = scaled(c.Cost, 1-ratio(t.Lone.Total, t.Total))
			c.Summary += fmt.Sprintf(" %s of that comes after a call's first retry.", units.Duration(c.Cost))
		}
		if kinds[top] == rateLimit {
			c.noticeable = noticeableLatency
		}
		c.Advice = kinds[top].advice
		if top.JoinedLate {
			c.Summary += fmt.Sprintf(" %v was waiting for it.", top.Waiter.Place())
		}
		f.addReleased(c, top)
		found = append(found, *c)
	}
	return found
}

func (f *facts) stallKindOf(a *account, p *part) *stallKind {
	if p.waitsForTimer() && p.meaning.Has(stack.Paces) && f.subject == OfRequests && a.isOfRequest() {
		return rateLimit // a job sets its own pace, but a server's clients wait
	}
	if !p.waitsForTimer() || p.meaning.Has(stack.Paces|stack.AwaitsRequest) || len(p.Stack) == 0 {
		return nil
	}
	if a.of == nil && f.Program.Of != critical.OfMain && !p.standsIn {
		return nil // that a goroutine ran last does not mean that anybody waited for it
	}
	t := cmp.Or(p.Timer, &watch.Timer{Tally: p.Tally})
	joins := p.Waiter.Calls("sync.(*WaitGroup).Wait") || p.Count == 1 && p.Waiter.Place().Func != "main.main"
	switch {
	case t.Grown.Count >= 2 && ratio(t.Grown.Total, t.Total) > most+0.1:
		return backOff
	case p.JoinedLate && joins && !p.Waiter.WaitsForLock() && p.Timer != nil &&
		(p.Reason == trace.BlockedSleep || t.Count > 1):
		return overslept
	case t.KeepsRate() || a.of == nil && f.isTimeToRun(p):
		return nil
	case p.Reason == trace.BlockedNetwork:
		return timeout
	case f.inLibraryCall(p.Stack) && (!p.OnBehalf || f.inLibraryCall(p.Waiter)):
		return libraryTimer
	case p.Reason == trace.BlockedSleep && t.Repeats >= 3 && ratio(t.Empty, t.Count) > most && a.goesOnAfter(p):
		return poll
	case p.Reason == trace.BlockedSleep || p.Reason == trace.BlockedChanReceive:
		return nil // it waited for nothing but the timer
	case f.isAnsweredAtTimes(p):
		return timeout
	case a.of != nil && t.Grown.Count >= 2 && f.isBetweenAttempts(p):
		return backOff // in which most calls get no further than the first wait
	case a.of != nil || p.standsIn || f.isOneOff(p, t):
		return timeout
	}
	return nil
}

// isBetweenAttempts reports whether the function that waits for a timer
// also makes calls over the network, at another line.
func (f *facts) isBetweenAttempts(p *part) bool {
	return f.callAt(p.Stack) == nil && f.callsUnder(p.Stack.Place()).Count > p.Timer.Count
}

// inLibraryCall reports whether the user's code called something for another purpose than to wait.
func (f *facts) inLibraryCall(s stack.Stack) bool {
	own := f.innermost(s, stack.Own)
	if own == 0 || own == len(s) {
		return false
	}
	called := s[own-1]
	return f.owner(called) == stack.Dependency && !stack.IsPlumbing(called.Func, called.File) ||
		stack.Package(called.Func) == "net/http"
}

// isTimeToRun reports whether one long wait is how a program lets others work until a signal comes or its time is up.
func (f *facts) isTimeToRun(p *part) bool {
	if p.Count > 1 {
		return false
	}
	notifier := f.Notifier.Place().Func
	throughout := f.share(p.Span.Length()) > nearlyAll
	inMain := p.Stack.Place().Func == "main.main"
	if notifier == p.Stack.Place().Func || throughout && (notifier != "" || inMain) {
		return true
	}
	othersWork := slices.ContainsFunc(f.Handoffs, func(h watch.Handoff) bool {
		overlap := min(h.Span.To, p.Span.To) - max(h.Span.From, p.Span.From)
		return h.Count >= 3 && ratio(overlap, p.Span.Length()) > most &&
			ratio(h.Longest.Length(), p.Span.Length()) < most
	})
	return othersWork && (throughout || inMain)
}

// goesOnAfter reports whether the program's real work came after a loop of sleeps. That of a paced one is in the loop.
func (a *account) goesOnAfter(p *part) bool {
	looping := p.Stack.Place().Func
	later := a.parts.where(func(q *part) bool {
		return !q.Reason.Blocked() && !q.Stack.Has(looping) && q.Span.To > p.Span.To
	})
	return later.total() > max(time.Millisecond, 2*watch.EmptyRun*time.Duration(p.Count))
}

// isOneOff reports whether a select waits for one piece of work, and is no
// loop that a timer paces until it is told to stop.
func (f *facts) isOneOff(p *part, t *watch.Timer) bool {
	if t.Repeats > 0 {
		// A few times over, it started a goroutine and then waited.
		return t.Count < often && slices.ContainsFunc(f.Births, func(b watch.Births) bool {
			return b.Lives.Count == t.Count && b.Stack.Precedes(p.Stack)
		})
	}
	stopped := slices.ContainsFunc(f.Handoffs, func(h watch.Handoff) bool {
		return h.Longest.From >= p.Span.To && slices.Equal(h.Waiter, p.Stack)
	})
	waitsOn := slices.ContainsFunc(f.Survivors, func(s *watch.Survivors) bool {
		return s.State.Blocked() && slices.Equal(s.Stack, p.Stack)
	})
	return t.Count > 1 || !stopped && !waitsOn
}

// isAnsweredAtTimes reports whether a value ends some of the waits at a
// place, so that the timer is not what they are for.
func (f *facts) isAnsweredAtTimes(p *part) bool {
	return slices.ContainsFunc(f.Handoffs, func(h watch.Handoff) bool {
		return len(h.Waker) > 0 && !h.Waker.Calls("runtime.closechan") && slices.Equal(h.Waiter, p.Stack)
	})
}

// addReleased names a goroutine that was blocked all through a stall, and
// that the waiting function woke on its way out.
func (f *facts) addReleased(c *candidate, p *part) {
	const slack = 20 * time.Millisecond
	for _, h := range f.Handoffs {
		covers := h.Longest.From <= p.Span.From+slack && (h.Longest.To-p.Span.To).Abs() <= slack
		if !covers || !h.Waker.Has(c.Culprit.Func) || h.Waiter.Calls("internal/poll.(*FD).Accept") ||
			h.Waiter.Place() == p.Waiter.Place() {
			continue
		}
		if h.Waiter.Calls("net/http.(*conn).readRequest") && h.LongestWasFirst {
			c.Summary += fmt.Sprintf(" It was waiting for a connection that never sent a request: "+
				"that one sat in net/http.(*conn).readRequest for %s, until this call closed it.",
				units.Duration(h.Longest.Length()))
			c.Advice = "Set ReadHeaderTimeout on the http.Server, " +
				"so that a silent connection is dropped before Shutdown has to wait for it."
			return
		}
		c.Summary += fmt.Sprintf(" On its way out it woke %v, "+
			"blocked on %s for %s, which may be what it was waiting for.",
			h.Waiter.Place(), h.State, units.Duration(h.Longest.Length()))
		return
	}
}

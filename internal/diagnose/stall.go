package diagnose

import (
	"fmt"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/gofunc"
	"github.com/goscope/goscope/internal/trace"
	"github.com/goscope/goscope/internal/units"
)

const stallAdvice = "Let the event itself end the wait, through a channel, a context or a close, instead of a poll or a timeout. If the timer ran out, find why the other side never answered."

// Polling and pacing look alike in a trace, and so do a timeout and a time to run for. Names settle it.
var (
	endingWords  = strings.Fields("shutdown stop close drain flush join teardown quit terminate")
	waitingWords = append(strings.Fields("wait await until retry retries backoff ready connect reconnect dial acquire"), endingWords...)
	idlingWords  = strings.Fields("main run serve listen loop sleep pause idle tick monitor watch hold block linger signal signals interrupt")
)

func stall(f *facts) *Finding {
	if f.Program != nil && f.Program.Of == analysis.OfMain {
		for _, s := range f.Stretches {
			awaited := isAwaited(&s)
			if f.trimToQuiet(&s) && (awaited || f.isStall(&s)) {
				return f.stallFinding(&s, awaited)
			}
		}
	}
	tail := f.worstTail(func(l *analysis.Leg) bool {
		return l.State == analysis.StateTimer && l.Reason != trace.BlockedChanReceive && !l.BehindLock
	})
	if tail == nil {
		return nil
	}
	culprit, _ := culpritOf(weighLegs(tail.legs))
	return tail.finding(f, fmt.Sprintf("in %s, in a wait that a timeout ends", name(culprit)), culprit, stallAdvice)
}

// isAwaited reports whether the timer is another goroutine's, and the one that waits for it did not plan to:
// it asks that goroutine to end, or joins it well after its wait began.
func isAwaited(s *analysis.Stretch) bool {
	if len(s.Waiter) == 0 || s.Stack.Group() == "main.main" || s.State == trace.BlockedNetwork.String() && s.Count > 2 {
		return false
	}
	joins := s.Waiter.Calls("sync.(*WaitGroup).Wait") || s.Waiter.Place().Func != "main.main"
	return speaksOf(nearest(s.Waiter, 2), endingWords) || joins && s.Count == 1 && s.WaiterSince > s.Span.From+20*time.Millisecond
}

// trimToQuiet cuts off the beginning of a stretch for which something still ran, or nobody waited yet. It reports whether enough is left.
func (f *facts) trimToQuiet(s *analysis.Stretch) bool {
	const quiet = 0.15
	waiting := ratio(s.Total, s.Span.Length())
	if len(s.Waiter) > 0 && s.Stack.Group() != "main.main" {
		s.Span.From = min(max(s.Span.From, s.WaiterSince), s.Span.To)
	}
	for step := s.Span.Length()/50 + 1; s.Span.Length() > step && f.Busy.Mean(analysis.Window{From: s.Span.From, To: s.Span.From + step}) > 0.5; {
		s.Span.From += step
	}
	return s.Span.Length() >= 200*time.Millisecond && f.share(s.Span.Length()) >= 0.2 && waiting >= 0.8 && f.Busy.Mean(s.Span) < quiet
}

func (f *facts) isStall(s *analysis.Stretch) bool {
	own, place := nearest(s.Stack, 2), s.Stack.Place()
	switch {
	case s.State == trace.BlockedNetwork.String():
		return s.Count <= 2 && speaksOf(own, endingWords)
	case s.Stack.Calls("internal/poll.(*FD).Accept"):
		return false
	case s.Count > 1 && s.Reason != trace.BlockedNetwork:
		backsOff := s.Longest >= 4*s.First && s.Longest >= 3*s.Mean()/2 && s.Count <= 30 && s.Longest >= noticeable
		return backsOff || speaksOf(own, waitingWords) && !speaksOf(nearest(s.Stack, 1), pacingWords)
	case s.Reason == trace.BlockedSleep || s.Reason == trace.BlockedChanReceive:
		return false // it waited for nothing but the timer
	case f.Notifier.Place().Func == place.Func && place.Func != "main.main":
		return false
	case speaksOf(own, endingWords):
		return true
	}
	idles := len(f.Notifier) > 0 || speaksOf(analysis.Stack{{Func: place.Func, File: place.File}}, idlingWords)
	return !idles || len(f.Notifier) == 0 && f.releasedBy(s) != nil && f.share(s.Span.From-f.window.From) > 0.1
}

// releasedBy finds a goroutine that was blocked all through a stretch, and that the waiting function woke on its way out.
func (f *facts) releasedBy(s *analysis.Stretch) *analysis.Handoff {
	const slack = 20 * time.Millisecond
	waiter := s.Stack.Place().Func
	for i := range f.Handoffs {
		h := &f.Handoffs[i]
		covers := h.Longest.From <= s.Span.From+slack && (h.Longest.To-s.Span.To).Abs() <= slack
		if covers && h.Waker.Calls(waiter) && !h.Waiter.Calls("internal/poll.(*FD).Accept") && h.Waiter.Place() != s.Waiter.Place() {
			return h
		}
	}
	return nil
}

func (f *facts) stallFinding(s *analysis.Stretch, awaited bool) *Finding {
	culprit := s.Stack.Place()
	where := name(culprit)
	if called := calledBy(s.Stack); len(s.Stack.Library()) > 0 && gofunc.Package(called) != "runtime" && called != "time.Sleep" {
		where += ", under " + called + ","
	}
	how := "until a timer ended the wait"
	if s.Reason == trace.BlockedNetwork {
		if how = "on a connection"; s.State == analysis.StateTimer {
			how += ", until its deadline"
		}
	} else if s.Count > 1 {
		how = fmt.Sprintf("woken %s by a timer", units.Plural(s.Count, "time"))
	}
	found := &Finding{
		Summary: fmt.Sprintf("The program stood still for %s (%s of the time) while %s waited, %s.",
			units.Duration(s.Span.Length()), units.Percent(f.share(s.Span.Length())), where, how),
		Advice: stallAdvice, Culprit: culprit, CostKind: Wall, Cost: s.Span.Length(),
		Evidence: evidence{"waits": float64(s.Count), "longest_ns": float64(s.Longest), "mean_busy": f.Busy.Mean(s.Span)},
		Command:  f.command(append([]string{"profile", "-type", "wall"}, windowFlags(s.Span)...)...),
	}
	if waiter := s.Waiter.Place(); awaited && waiter != culprit {
		found.Summary += fmt.Sprintf(" %v was waiting for it.", waiter)
	}
	if _, all := f.onPath(func(l *analysis.Leg) bool { return l.State == s.State && l.Stack.Place() == culprit }); all.Count > s.Count && !awaited {
		found.Cost, found.Evidence["waits"] = max(found.Cost, all.Total), float64(all.Count)
		found.Summary += fmt.Sprintf(" In all it waited there %s, for %s.", units.Plural(all.Count, "time"), units.Duration(all.Total))
	}
	switch h := f.releasedBy(s); {
	case h == nil:
	case h.Waiter.Calls("net/http.(*conn).readRequest") && h.LongestWasFirst:
		found.Summary += fmt.Sprintf(" It was waiting for a connection that never sent a request: that one sat in net/http.(*conn).readRequest for %s, until this call closed it.",
			units.Duration(h.Longest.Length()))
		found.Advice = "Set ReadHeaderTimeout on the http.Server, so that a silent connection is dropped before Shutdown has to wait for it."
	default:
		found.Summary += fmt.Sprintf(" On its way out it woke %v, blocked on %s for %s, which may be what it was waiting for.",
			h.Waiter.Place(), h.State, units.Duration(h.Longest.Length()))
	}
	return found.during(s.Span)
}

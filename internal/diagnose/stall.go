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
	idlingWords  = strings.Fields("main run serve listen loop sleep pause idle tick monitor watch")
)

func stall(f *facts) *Finding {
	if f.Program != nil && f.Program.Of == analysis.OfMain {
		for i := range f.Stretches {
			if s := &f.Stretches[i]; f.isQuiet(s) && f.isStall(s) {
				return f.stallFinding(s)
			}
		}
	}
	tail := f.worstTail(func(l *analysis.Leg) bool {
		return l.State == analysis.StateTimer && l.Reason == trace.BlockedSelect && !l.BehindLock
	})
	if tail == nil {
		return nil
	}
	culprit, _ := culpritOf(weighLegs(tail.legs))
	return tail.finding(f, fmt.Sprintf("in a select in %s that a timer ends", name(culprit)), culprit, stallAdvice)
}

func (f *facts) isQuiet(s *analysis.Stretch) bool {
	return s.Total >= 200*time.Millisecond && f.share(s.Total) >= 0.2 && ratio(s.Total, s.Span.Length()) >= 0.8 && f.Busy.Mean(s.Span) < 0.15
}

func (f *facts) isStall(s *analysis.Stretch) bool {
	own := nearest(s.Stack, 2)
	// Someone who asks a goroutine to end, or comes long after its wait began, did not plan that wait.
	awaited := len(s.Waiter) > 0 && (speaksOf(nearest(s.Waiter, 2), endingWords) || s.Count == 1 && s.WaiterSince > s.Span.From+20*time.Millisecond)
	switch {
	case s.Reason == trace.BlockedNetwork:
		return s.Count <= 2 && (awaited || speaksOf(own, endingWords))
	case awaited:
		return true
	case s.Count > 1:
		backsOff := s.Longest >= 4*s.First && s.Longest >= 3*s.Total/time.Duration(s.Count)/2 && s.Count <= 30 && s.Longest >= noticeable
		return backsOff || speaksOf(own, waitingWords) && !isPacing(&analysis.Handoff{Waiter: s.Stack, State: trace.BlockedSleep})
	case s.Reason != trace.BlockedSelect:
		return false // a sleep, or a wait for nothing but a timer
	}
	place := s.Stack.Place()
	idles := speaksOf(analysis.Stack{{Func: place.Func, File: place.File}}, idlingWords)
	return !idles || speaksOf(own, endingWords) || f.releasedBy(s) != nil && f.share(s.Span.From-f.window.From) > 0.1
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

func (f *facts) stallFinding(s *analysis.Stretch) *Finding {
	culprit := s.Stack.Place()
	where := name(culprit)
	if called := calledBy(s.Stack); len(s.Stack.Library()) > 0 && gofunc.Package(called) != "runtime" && called != "time.Sleep" {
		where += ", under " + called + ","
	}
	how := "until a timer ended the wait"
	if s.Reason == trace.BlockedNetwork {
		how = "on a connection"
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
	if waiter := s.Waiter.Place(); waiter != (analysis.Place{}) && waiter != culprit {
		found.Summary += fmt.Sprintf(" %v was waiting for it.", waiter)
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

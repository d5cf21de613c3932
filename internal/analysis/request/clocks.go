package request

import (
	"math"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/base/units"
)

// clockSlack is the disagreement that is not worth a word. A trace's clock snapshot is good to microseconds.
const clockSlack = 100 * time.Microsecond

// afterAnswer is how long a server may take to end its span once it has sent the answer.
const afterAnswer = time.Millisecond

// bounds are the starts that a recording may have.
type bounds struct{ earliest, latest time.Duration }

var unbounded = bounds{math.MinInt64, math.MaxInt64}

func (b bounds) allow(start time.Duration) bool {
	return start+clockSlack >= b.earliest && start-clockSlack <= b.latest
}

// align gives each recording, and so each span, its place in time. Callers are placed before those they call.
func (r *Request) align() {
	first := r.Spans[0]
	var clock *Recording // the first that has a wall clock
	for _, in := range r.Recordings {
		if in == first.in {
			in.Start, in.AlignedBy = -first.task.Start, ByClock
			if in.spans.Start.IsZero() {
				in.AlignedBy = ByNothing
			}
		} else {
			r.place(in, clock)
		}
		if start, ok := in.startBy(clock); ok {
			in.Shift = in.Start - start
		} else if clock == nil && !in.spans.Start.IsZero() {
			clock = in
		}
	}
	if first.in == clock {
		r.Start = clock.spans.Start.Add(first.task.Start).UTC()
	}
	var roots []*Span
	for _, s := range r.Spans {
		s.Start = s.in.Start + s.task.Start
		if s.parent == nil {
			roots = append(roots, s)
		}
	}
	r.list(roots)
}

// startBy returns when a recording began, if its wall clock agrees with that of one that has been placed.
func (in *Recording) startBy(other *Recording) (time.Duration, bool) {
	if other == nil || in.spans.Start.IsZero() || other.spans.Start.IsZero() {
		return 0, false
	}
	const century = 100 * 365 * 24 * time.Hour // so that sums cannot overflow
	return other.Start + min(max(in.spans.Start.Sub(other.spans.Start), -century), century), true
}

func (in *Recording) sharesHostWith(other *Recording) bool {
	return in.Host != "" && in.Host == other.Host
}

// place believes a recording's wall clock, unless that puts an effect before its cause.
func (r *Request) place(in, clock *Recording) {
	entries := slices.DeleteFunc(slices.Clone(r.Spans), func(s *Span) bool {
		return s.in != in || s.parent == nil || s.parent.in.AlignedBy == "" || s.task.CutAtStart
	})
	possible, callers := possibleStarts(entries), clock
	if len(entries) > 0 {
		callers = entries[0].parent.in
	}
	for _, other := range []*Recording{callers, clock} {
		if start, ok := in.startBy(other); ok && possible.allow(start) {
			in.Start, in.AlignedBy = start, ByClock
			return
		}
	}
	if len(entries) == 0 {
		first := slices.IndexFunc(r.Spans, func(s *Span) bool { return s.in == in })
		in.Start, in.AlignedBy = -r.Spans[first].task.Start, ByNothing
		r.warnf("neither a wall clock nor a call ties %s to the other recordings, "+
			"so its spans are shown from the start of the request", in.Path)
		return
	}
	in.Start, in.AlignedBy = max(min(likelyStart(entries), possible.latest), possible.earliest), ByCalls
	const placed = "its spans are put in the middle of their callers' waits, so their starts are estimates"
	switch start, ok := in.startBy(callers); {
	case !ok && in.spans.Start.IsZero():
		r.warnf("the trace of %s has no wall clock, as before Go 1.25; %s", in.Service, placed)
	case !ok:
		r.warnf("the trace of %s has no wall clock, as before Go 1.25, to align %s with; %s", callers.Service,
			in.Service, placed)
	case start < possible.earliest:
		r.warnf("the clock of %s seems about %s behind that of %s, since by it a call arrived before it was made; %s",
			in.Service, units.Duration(in.Start-start), callers.Service, placed)
	default:
		r.warnf("the clock of %s seems about %s ahead of that of %s, "+
			"since by it a call was answered before it had been served; %s",
			in.Service, units.Duration(start-in.Start), callers.Service, placed)
	}
}

// possibleStarts takes the spans by which the request enters one recording from others.
// None begins before its parent, and no call is answered before its span has begun.
func possibleStarts(entries []*Span) bounds {
	b := unbounded
	for _, s := range entries {
		parent := s.parent
		if !parent.task.CutAtStart {
			b.earliest = max(b.earliest, parent.in.Start+parent.task.Start-s.task.Start)
		}
		if !s.wasAnswered() || s.in.sharesHostWith(parent.in) {
			continue
		}
		answered := parent.in.Start + parent.task.Calling.To
		b.latest = min(b.latest, answered-s.task.Start)
		// An arrival that leaves no room in the wait was another call's.
		if !parent.task.CutAtStart && !s.task.Incomplete &&
			s.task.End()-s.task.Arrival <= parent.task.Calling.Length() {
			b.earliest = max(b.earliest, parent.in.Start+parent.task.Start-s.task.Arrival)
		}
		// A span that is longer than the wait went on after answering. One that would fit probably did not.
		if !s.task.Incomplete && s.Duration <= parent.task.Calling.Length() {
			b.latest = min(b.latest, answered+afterAnswer-s.task.End())
		}
	}
	return b
}

// likelyStart takes the network to be as fast in one direction as in the other.
// The call that leaves the least room in its caller's wait tells most.
func likelyStart(entries []*Span) time.Duration {
	parent := entries[0].parent
	start, least := parent.in.Start+parent.task.Start-entries[0].task.Start, time.Duration(math.MaxInt64)
	for _, s := range entries {
		wait, arrival := s.parent.task.Calling, s.task.Arrival
		if wait.Length() < s.task.End()-arrival && s.wasAnswered() {
			arrival = s.task.Start
		}
		room := wait.Length() - (s.task.End() - arrival)
		switch {
		case !s.isCall() || wait.Length() == 0:
		case s.wasAnswered() && !s.task.Incomplete && room >= 0 && room < least:
			start, least = s.parent.in.Start+wait.From+room/2-arrival, room
		case least == math.MaxInt64:
			start = s.parent.in.Start + wait.From - arrival
		}
	}
	return start
}

// isCall reports whether a span is the other end of a call that its parent makes.
func (s *Span) isCall() bool {
	parent := s.parent
	if parent == nil || s.task.Nested || s.task.Consumer || parent.task.Producer {
		return false
	}
	// Within one recording, work that was only handed to another goroutine has no arrival.
	return s.in != parent.in || s.task.Arrival < s.task.Start && s.task.Arrival >= parent.task.Start
}

// wasAnswered reports whether a span's parent made just that call, and had an answer over the network.
func (s *Span) wasAnswered() bool {
	return s.isCall() && len(s.parent.children) == 1 && s.parent.task.Answered
}

package verdict

import (
	"fmt"
	"slices"

	"github.com/goscope/goscope/internal/base/histogram"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/trace"
)

// NetworkWait is slow answers over the network.
const NetworkWait ID = "network-wait"

const slowPeerAdvice = "The time is spent at the other end, or on the way. " +
	"Look at that service; from here, a deadline with a retry, a hedged request or a cache shortens the wait."

const slowReaderAdvice = "Send less, for instance compressed, or use several connections. " +
	"Otherwise the reader or the link is what has to be faster."

// networkWait proposes what calls take more than their usual time, and all of a call that is usually slow.
func networkWait(f *facts) []candidate {
	return slices.Concat(inEachAccount(waitsForPeer)(f), accounted(f.slowCalls()), accounted(f.slowReaders()))
}

func waitsForPeer(f *facts, a *account) (found []candidate) {
	for _, s := range f.byPlace(a.parts.where(func(p *part) bool { return p.Call && p.Stack.InModule() })) {
		top, at := s.parts.heaviest(), f.locateCall(s.parts)
		// With every core taken, the answer may have been there long before anyone looked.
		if a.isOfRequest() && a.isTail && f.coresAreFull(a.of.Tail.Slowest) {
			continue
		}
		c := a.propose(f, s.parts, at)
		c.Summary = fmt.Sprintf("%s waiting for the network in %s.", a.spends(c.Cost), where(at))
		c.Advice, c.movesWork, c.noticeable = slowPeerAdvice, true, noticeableLatency
		c.Evidence["waits"], c.Evidence["mean_ns"] = float64(s.parts.tally().Count), float64(s.parts.tally().Mean())
		switch lengths := f.answersLike(a, top); {
		case isSending(top.Stack):
			c.Summary = fmt.Sprintf("%s waiting to write to a connection in %s: "+
				"the other end does not read fast enough.", a.spends(c.Cost), where(at))
			c.Advice = slowReaderAdvice
		case lengths != nil && !a.isTail:
			c.Cost = scaled(c.Cost, excessShare(lengths))
			// It takes a good few slow answers to tell a slow peer from a pause of the machine.
			if lengths.CountAbove(lengths.Quantile(50)+noticeableLatency) >= often && a.hasSlowTail() {
				c.noticeable = noticeableByShape
			}
			c.Summary += describeLengths(lengths)
		}
		found = append(found, *c)
	}
	return found
}

func describeLengths(calls *histogram.Histogram) string {
	if calls.Count() == 1 {
		return " That is a single call."
	}
	return fmt.Sprintf(" A call there takes %s at p50 and %s at p99.",
		units.Duration(calls.Quantile(50)), units.Duration(calls.Quantile(99)))
}

func (a *account) hasSlowTail() bool { return a.of != nil && a.of.P99-a.of.P50 >= noticeableLatency }

// answersLike returns the lengths of the calls that a wait is one of, or nil.
// An endpoint's are its own, although it may make them through a function that all share.
func (f *facts) answersLike(a *account, wait *part) *histogram.Histogram {
	if a.isOfRequest() && wait.Answers != nil {
		return wait.Answers
	}
	if call := f.callAt(wait.Stack); call != nil {
		return &call.Lengths
	}
	return nil
}

// excessShare returns the part of some calls' time that is no steady wait for an answer.
func excessShare(lengths *histogram.Histogram) float64 {
	// Up to a few times the median is the spread that every call has.
	const spread = 3
	usual := lengths.Quantile(50)
	if usual >= slowAnswer {
		return 1
	}
	return max(0, 1-ratio(spread*usual, lengths.Mean()))
}

// slowCalls needs neither tasks nor a main that waits for the calls.
func (f *facts) slowCalls() (found []candidate) {
	for _, call := range f.Calls {
		// With every core taken, the answer may have been there long before anyone looked.
		if !f.hasOwn(call.Stack) || call.Count < often || f.coresAreFull(call.Longest) {
			continue
		}
		// One slow call is an accident, so the two slowest are left aside.
		p50, p99 := call.Lengths.Quantile(50), call.Lengths.Quantile(99)
		cost := call.Lengths.Quantile(min(99, 100*(call.Count-2)/call.Count)) - p50
		switch {
		case p50 >= slowAnswer && !f.neverRests(call):
			cost = p50
		case cost < 4*p50:
			continue
		}
		var c candidate
		c.Places = f.locateCall(parts{{StackTime: timeAt(call.Stack, trace.BlockedNetwork, call.Total)}})
		c.CostKind, c.Cost = Latency, scaled(cost, f.unserved(call))
		c.holdsUpClients = f.readers[call.Stack.Group()]
		c.Summary = fmt.Sprintf("A wait for an answer over the network in %s takes %s at p99 and %s at p50, over %s.",
			where(c.Places), units.Duration(p99), units.Duration(p50), units.Plural(call.Count, "wait"))
		c.Advice, c.Command = slowPeerAdvice, f.peek("wall", c.Places)
		c.Evidence = evidence{"p50_ns": float64(p50), "p99_ns": float64(p99), "count": float64(call.Count)}
		found = append(found, c.during(call.Longest))
	}
	return found
}

// slowReaders finds the writers of a daemon that mostly wait for room. No path need lead through them.
func (f *facts) slowReaders() (found []candidate) {
	for _, call := range f.Calls {
		if !isSending(call.Stack) || call.Count < often || f.share(call.Total) < most || f.Program == nil ||
			f.subject != OfElapsed || !f.waitsForWork() {
			continue
		}
		var c candidate
		c.Places = f.locateCall(parts{{StackTime: timeAt(call.Stack, trace.BlockedNetwork, call.Total)}})
		c.CostKind, c.Cost = Wall, min(call.Total, call.Span.Length())
		c.Summary = fmt.Sprintf("Goroutines waited %s in all to write to a connection in %s, over %s: "+
			"the other end does not read fast enough.",
			units.Duration(call.Total), where(c.Places), units.Plural(call.Count, "wait"))
		c.Advice, c.Command = slowReaderAdvice, f.peek("net", c.Places)
		c.Evidence = evidence{"waits": float64(call.Count), "mean_ns": float64(call.Mean())}
		found = append(found, c.during(call.Span))
	}
	return found
}

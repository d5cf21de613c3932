package verdict

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/analysis/watch"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// RepeatedCalls is round trips that are made one after another.
const RepeatedCalls ID = "repeated-calls"

const batchAdvice = "Make fewer round trips: ask for many things in one request, " +
	"a batch or a pipeline, or send those that do not depend on each other at the same time."

// inARow is how often a call is made before it looks like a loop's.
const inARow = 3

// repeatedCalls proposes round trips that are made one after another.
func repeatedCalls(f *facts) []candidate {
	return append(inEachAccount(callsInTurn)(f), accounted(f.callsInSeries())...)
}

func callsInTurn(f *facts, a *account) (found []candidate) {
	calls := a.parts.where(func(p *part) bool {
		return p.Call && !p.meaning.Has(stack.Connects) && !isSending(p.Stack)
	})
	if a.isOfRequest() {
		// The calls that a worker makes while a request stands in its queue are those of other requests.
		for _, q := range f.stages {
			calls = calls.where(func(p *part) bool { return !f.isWorkOf(q, p) })
		}
	}
	for _, s := range f.byPlace(calls) {
		waits, all := s.parts.tally(), f.callsUnder(s.Culprit)
		atOnce := ratio(all.Total, waits.Total) * (1 - f.servedShare)
		fewest := int64(often)
		if a.isOfRequest() {
			fewest /= 2
		}
		if waits.Count < fewest || all.Mean() >= slowAnswer || a.of == nil && atOnce > crowd-1 {
			continue
		}
		trips, cost := f.roundTrips(a, s)
		if len(trips) == 0 {
			continue
		}
		at := f.locateCall(s.parts)
		at.Culprit = cmp.Or(f.aboveHelpers(s.parts.heaviest().located), at.Culprit)
		c := a.propose(f, trips, at)
		c.Cost, c.noticeable = cost, noticeableLatency
		// A few different queries are what a request is, unless they are slow. A loop makes the same one again.
		var loop string
		if slices.ContainsFunc(s.parts, f.isRepeated) {
			c.noticeable, loop = noticeableByShape, f.loopAround(s.parts.heaviest().located)
		}
		// An answer that is there at once takes no wait, so a task's own count is the better one.
		count := waits.Count
		if perTask := a.callsUnder(at.Culprit); perTask > 0 {
			count, c.Evidence["per_task"] = max(1, int64(math.Round(perTask))), perTask
		}
		c.Summary = fmt.Sprintf("%s on %s round trips of %s each, one after another, in %s.%s",
			a.spends(c.Cost), units.Count(count), units.Duration(c.Cost/time.Duration(count)), where(at), loop)
		c.Advice = batchAdvice
		c.Evidence["waits"], c.Evidence["mean_ns"] = float64(waits.Count), float64(all.Mean())
		// What slow calls take more than the usual is no fault of their number.
		if lengths := f.answersLike(a, s.parts.heaviest()); lengths != nil {
			c.Cost -= scaled(waits.Total, excessShare(lengths))
		}
		c.Cost = scaled(c.Cost, 1-ratio(1, waits.Count))
		found = append(found, *c)
	}
	return found
}

// isRepeated reports whether a call is made in a loop, or deep in a recursion.
func (f *facts) isRepeated(call *part) bool {
	own := f.framesOf(call.located.WithinHandler(), stack.Own).Places()
	for i, line := range own {
		if slices.Contains(own[i+1:], line) {
			return true
		}
	}
	return call.Count >= inARow
}

// aboveHelpers returns the caller of the user's functions through which
// another task makes the same call only once, and which therefore have no loop.
func (f *facts) aboveHelpers(s stack.Stack) stack.Place {
	own, helpers := f.framesOf(s.WithinHandler(), stack.Own), 0
	for i := range f.Annotations {
		for _, call := range f.Annotations[i].Calls {
			other, shared := f.framesOf(call.Stack.WithinHandler(), stack.Own), 0
			for shared < min(len(own), len(other)) && own[shared].Place() == other[shared].Place() {
				shared++
			}
			if call.PerTask < several && shared < len(own) {
				helpers = max(helpers, shared)
			}
		}
	}
	if helpers == 0 {
		return stack.Place{}
	}
	return own[helpers].Place()
}

// callsUnder returns how many round trips a mean task makes under a function, or 0 for another account.
func (a *account) callsUnder(culprit stack.Place) (perTask float64) {
	if a.of == nil || a.isTail {
		return 0
	}
	for _, call := range a.of.Calls {
		if call.Stack.Has(culprit.Func) {
			perTask += call.PerTask
		}
	}
	return perTask
}

// loopAround says where the loop is that makes a call. Only the source can tell which of the callers has it.
func (f *facts) loopAround(s stack.Stack) string {
	const mostNamed = 3
	own := f.framesOf(s.WithinHandler(), stack.Own)
	var lines []string
	for _, frame := range own {
		if function := f.Source.Find(frame); function != nil && function.InLoop {
			return fmt.Sprintf(" The loop is at %s.", frame.Place().FileLine())
		}
		lines = append(lines, frame.Place().FileLine())
	}
	if len(lines) == 0 {
		return ""
	}
	return fmt.Sprintf(" The loop is around %s.", strings.Join(lines[:min(mostNamed, len(lines))], " or "))
}

// roundTrips returns the time that a site's calls take at both ends, apart from the work that
// they ask for, which a batch would not save. It returns none if that work is about as much:
// such calls are already as large as it pays to make them.
func (f *facts) roundTrips(a *account, s site) (parts, time.Duration) {
	client, _ := a.withOverhead(f, s.parts, a.time, stack.Own)
	server := a.parts.where(func(p *part) bool {
		return p.standsIn && p.Waiter.Has(s.Culprit.Func) && !p.Stack.Has(s.Culprit.Func) && !p.Reason.Blocked()
	})
	all := slices.Concat(client, server)
	work := all.where(func(p *part) bool {
		return (p.runs() || isCollecting(p)) && p.Stack.InModule() && !p.Stack.Library().Calls("net/http.", "net.")
	}).total()
	const aboutAsMuch = 0.4
	if ratio(work, all.total()) > aboutAsMuch {
		return nil, 0
	}
	// Of little work, much is a client library's own for each call.
	return all, all.total() - work/2
}

// isSending reports whether a wait for the network is for room to write.
func isSending(s stack.Stack) bool { return s.Library().Calls("internal/poll.(*FD).Write") }

// callsUnder returns all goroutines' waits for answers under a function.
func (f *facts) callsUnder(culprit stack.Place) (all tally.Tally) {
	for _, call := range f.Calls {
		if call.Stack.Has(culprit.Func) {
			all.Merge(call.Tally)
		}
	}
	return all
}

// callsInSeries needs neither tasks nor a main that waits: it finds the
// goroutines that make several calls for each piece of work.
func (f *facts) callsInSeries() (found []candidate) {
	for _, call := range f.Calls {
		series := f.seriesOf(call)
		length := ratio(call.Count, series)
		if !f.hasOwn(call.Stack) || series < often || length < inARow || call.Mean() >= slowAnswer ||
			f.neverRests(call) || isSending(call.Stack) {
			continue
		}
		usual := call.Lengths.Quantile(50)
		var c candidate
		c.Places = f.locateCall(parts{{StackTime: timeAt(call.Stack, trace.BlockedNetwork, call.Total)}})
		c.CostKind, c.Cost = Latency, scaled(usual, (length-1)*f.unserved(call))
		c.Summary = fmt.Sprintf("%s makes about %.0f round trips of %s each, "+
			"one after another, for each of %s pieces of work.",
			where(c.Places), length, units.Duration(usual), units.Count(series))
		c.Advice, c.Command = batchAdvice, f.peek("wall", c.Places)
		c.Evidence = evidence{"waits": float64(call.Count), "in_a_row": length, "p50_ns": float64(usual)}
		found = append(found, c.during(call.Span))
	}
	return found
}

// seriesOf returns how many times goroutines began a row of calls in a call's function.
func (f *facts) seriesOf(call *watch.NetworkCall) (series int64) {
	for _, other := range f.Calls {
		if other.Place.Func == call.Place.Func {
			series += other.Series
		}
	}
	return series
}

// neverRests reports whether the callers do little else for as long as they live, as a watch or a load generator does.
func (f *facts) neverRests(call *watch.NetworkCall) bool {
	row := call.Total / time.Duration(max(1, f.seriesOf(call)))
	return ratio(row, call.Span.Length()) > goodPart
}

package diagnose

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/units"
)

const (
	slowPeerAdvice = "The time is spent at the other end, or on the way. Look at that service; from here, a deadline with a retry, a hedged request or a cache shortens the wait."
	// lightlyBusy is the share of the cores up to which a wait cannot be blamed on this process's own load.
	lightlyBusy = 0.7
)

func isCall(l *analysis.Leg) bool { return l.Call && l.Stack.IsUsers() }

func networkWait(f *facts) *Finding {
	found := callsOnPath(f)
	if tail := f.worstTail(isCall); tail != nil {
		culprit, _ := culpritOf(weighLegs(tail.legs))
		found = tail.finding(f, "waiting for the network in "+name(culprit), culprit, slowPeerAdvice)
	} else if found == nil {
		found = slowCalls(f)
	}
	if found != nil {
		f.lookDownstream(found)
	}
	return found
}

// lookDownstream moves the blame to a handler in this same process, if that spends about as long on calls of its own.
func (f *facts) lookDownstream(found *Finding) {
	var handlers []analysis.Weighted
	var served, waited analysis.Tally
	for _, call := range f.Calls {
		inHandler := call.Stack.Calls("net/http.HandlerFunc.", "net/http.serverHandler.", "net/rpc.(*service).")
		switch {
		case call.Stack.Place().Func == found.Culprit.Func && inHandler:
			return
		case call.Stack.Place().Func == found.Culprit.Func:
			waited.Merge(call.Tally)
		case inHandler:
			handlers = append(handlers, analysis.Weighted{Stack: call.Stack, Weight: int64(call.Total)})
			served.Merge(call.Tally)
		}
	}
	if share := ratio(served.Total, waited.Total); share >= 0.6 && share <= 1.2 {
		found.Culprit, _ = culpritOf(handlers)
		found.Command = f.command("profile", "-type", "wall", "-peek", "^"+regexp.QuoteMeta(found.Culprit.Func)+"$")
		found.Summary += fmt.Sprintf(" A handler in this process spends about as long on calls of its own, in %s.", name(found.Culprit))
	}
}

// callsOnPath finds a program that spends its time on one round trip after another.
func callsOnPath(f *facts) *Finding {
	legs, waits := f.onPath(isCall)
	if f.share(waits.Total) < 0.5 || waits.Total < 200*time.Millisecond || f.Busy.Mean(waits.Span) > lightlyBusy*f.cores || waits.Mean() < 500*time.Microsecond {
		return nil
	}
	culprit, _ := culpritOf(weighLegs(legs))
	var all analysis.Tally
	for _, call := range f.Calls {
		if call.Stack.Place().Func == culprit.Func {
			all.Merge(call.Tally)
		}
	}
	// Many quick calls at once are a client that does what it can.
	if ratio(all.Total, waits.Total) > 3.5 && waits.Mean() < 25*time.Millisecond {
		return nil
	}
	found := &Finding{
		Summary: fmt.Sprintf("%s of the elapsed time is spent waiting for answers over the network, mostly in %s: %s of %s each lie on the critical path.",
			units.Percent(f.share(waits.Total)), name(culprit), units.Plural(waits.Count, "wait"), units.Duration(waits.Mean())),
		Advice:  "Make fewer round trips: ask for more in one request, or send those that do not depend on each other at the same time. If one is slow by itself, look at the other end.",
		Culprit: culprit, CostKind: Wall, Cost: waits.Total,
		Evidence: evidence{"waits": float64(waits.Count), "mean_ns": float64(waits.Mean()), "path_share": f.share(waits.Total)},
		Command:  f.command("report", "-show", "path"),
	}
	if legs[0].Stack.Library().Calls("internal/poll.(*FD).Write") {
		found.Summary = fmt.Sprintf("%s of the elapsed time is spent waiting to write to a connection, mostly in %s: the other end does not read fast enough.",
			units.Percent(f.share(waits.Total)), name(culprit))
		found.Advice = "Send less, for instance compressed, or use several connections. Otherwise the reader or the link is what has to be faster."
	}
	return found.during(waits.Span)
}

// watchingWords mark the calls that are meant to stay open until something happens.
var watchingWords = strings.Fields("watch poll subscribe listen stream follow tail")

// slowCalls needs neither tasks nor a main goroutine that waits for the calls.
func slowCalls(f *facts) (worst *Finding) {
	const (
		fewest    = 10
		slowTail  = 40 * time.Millisecond
		slowUsual = 100 * time.Millisecond
	)
	for _, call := range f.Calls {
		if !call.Stack.IsUsers() || call.Count < fewest || speaksOf(nearest(call.Stack, 2), watchingWords) || f.Busy.Mean(call.Longest) > lightlyBusy*f.cores {
			continue
		}
		// One slow call is an accident, so the two slowest are left aside.
		p50, p99 := call.Lengths.Quantile(50), call.Lengths.Quantile(99)
		often := call.Lengths.Quantile(min(99, 100*(call.Count-2)/call.Count))
		cost := p99 - p50
		if p50 >= slowUsual {
			cost = p99
		} else if often < slowTail || often < 5*p50 {
			continue
		}
		if culprit := call.Stack.Place(); worst == nil || cost > worst.Cost {
			worst = &Finding{
				Summary: fmt.Sprintf("%s waits for an answer over the network for %s at p99 and %s at p50, in %s.",
					name(culprit), units.Duration(p99), units.Duration(p50), units.Plural(call.Count, "wait")),
				Advice: slowPeerAdvice, Culprit: culprit, CostKind: Latency, Cost: cost, Severity: latencySeverity(cost),
				Evidence: evidence{"p50_ns": float64(p50), "p99_ns": float64(p99), "count": float64(call.Count)},
				Command:  f.command("profile", "-type", "wall", "-group", call.Stack.Group()),
			}
			worst.during(call.Longest)
		}
	}
	return worst
}

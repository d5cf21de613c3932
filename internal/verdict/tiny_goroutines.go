package verdict

import (
	"fmt"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/analysis/watch"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/stack"
)

// TinyGoroutines is goroutines that cost more to start than they do work.
const TinyGoroutines ID = "tiny-goroutines"

// tinyGoroutines proposes what it takes to start and schedule goroutines that hardly run.
func tinyGoroutines(f *facts) []candidate {
	// With its wake-up and its end, a traced goroutine costs up to this much, and can be no part of a slower time.
	const dearest = 10 * time.Microsecond
	var sites []tally.Weighted
	var lives tally.Tally
	var brief int64
	var ran time.Duration
	for _, b := range f.Births {
		if startedByModule(b.Stack) && ratio(b.Brief, b.Lives.Count) > most {
			sites = append(sites, tally.Weighted{Stack: b.Stack, Weight: b.Brief})
			lives.Merge(b.Lives)
			brief, ran = brief+b.Brief, ran+b.BriefTotal
		}
	}
	if brief == 0 || f.Trace.Processors == nil {
		return nil
	}
	for i := range sites {
		sites[i].Stack = f.withoutWrappers(sites[i].Stack)
	}
	at := f.locate(sites)
	at.Via = stack.Place{}
	useful := f.work.where(func(p *part) bool { return !isScheduling(p) }).total()
	span := lives.Span.Length()
	c := f.elapsed.propose(f, f.elapsed.parts.where(func(p *part) bool { return !p.waitsForTimer() && !p.Call }), at)
	c.Cost = max(0, min(min(c.Cost, span)-scaled(useful, 1/f.cores), time.Duration(brief)*dearest))
	rate, mean := float64(brief)/max(span, time.Millisecond).Seconds(), ran/time.Duration(brief)
	c.Summary = fmt.Sprintf("The program starts %s goroutines, "+
		"%s a second, that run for under %v (%s on average); %s starts %s of them.",
		units.Count(brief), units.Count(int64(rate)), watch.BriefRun, units.Duration(mean), where(at),
		units.Percent(shareUnder(sites, at)))
	c.Advice = adviceAt(at, "Give each goroutine a batch of the work, or feed a fixed pool of workers with batches. "+
		"Recording itself makes each goroutine dearer, so time the fix without it.")
	c.Evidence = evidence{
		"goroutines": float64(brief), "per_second": rate, "mean_run_ns": float64(mean),
		"overhead_share": f.share(c.Cost),
	}
	c.Command = f.command("report", "-show", "goroutines,processors")
	return []candidate{c.during(lives.Span)}
}

// isScheduling reports whether work is the runtime's or package sync's, as starting, waking and joining goroutines is.
func isScheduling(p *part) bool {
	if !p.runs() {
		return isCollecting(p)
	}
	library := p.Stack.Library()
	return len(library) > 0 && !library.Calls("runtime.map", "runtime.mem") &&
		!slices.ContainsFunc(library, func(frame stack.Frame) bool {
			return !stack.IsPlumbing(frame.Func, frame.File) && stack.Package(frame.Func) != ""
		})
}

// startedByModule is false for the goroutines that Go's library starts for
// its own ends, as net/http does for each request.
func startedByModule(s stack.Stack) bool {
	for _, frame := range s {
		if !stack.IsPlumbing(frame.Func, frame.File) {
			return stack.InModule(frame.Func, frame.File)
		}
	}
	return false
}

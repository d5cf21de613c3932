package diagnose

import (
	"fmt"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/gofunc"
	"github.com/goscope/goscope/internal/units"
)

func tinyGoroutines(f *facts) *Finding {
	const (
		fewest    = 10_000
		leastRate = 30_000 // a second
	)
	var sites []analysis.Weighted
	var lives analysis.Tally
	var brief int64
	var ran time.Duration
	for _, b := range f.Births {
		if startedByUser(b.Stack) && b.Brief > b.Lives.Count/2 {
			sites = append(sites, analysis.Weighted{Stack: b.Stack, Weight: b.Brief})
			lives.Merge(b.Lives)
			brief, ran = brief+b.Brief, ran+b.BriefTotal
		}
	}
	rate := float64(brief) / lives.Span.Length().Seconds()
	if brief < fewest || rate < leastRate || f.share(lives.Span.Length()) < 0.2 || f.Trace.Processors == nil {
		return nil
	}
	// Processors spend the time between goroutines in the scheduler, and samples show the go statements.
	p := f.Trace.Processors
	overhead := p.Runtime + scaled(p.Program, sampledShare(f.Sampled, "runtime.newproc"))
	share := ratio(overhead, p.Capacity-p.Idle)
	if share < 0.1 {
		return nil
	}
	culprit, started := culpritOf(sites)
	mean := ran / time.Duration(brief)
	found := &Finding{
		Summary: fmt.Sprintf("The program starts %s goroutines, %s a second, that run for under %v (%s on average); %s starts %s of them. Starting and scheduling goroutines takes %s of the busy processors' time.",
			units.Count(brief), units.Count(int64(rate)), analysis.BriefRun, units.Duration(mean), name(culprit), units.Percent(started), units.Percent(share)),
		Advice:  "Give each goroutine a batch of the work, or feed a fixed pool of workers with batches. Recording itself makes each goroutine dearer, so time the fix without it.",
		Culprit: culprit, CostKind: Wall, Cost: scaled(lives.Span.Length(), share),
		Evidence: evidence{"goroutines": float64(brief), "per_second": rate, "mean_run_ns": float64(mean), "overhead_share": share},
		Command:  f.command("report", "-show", "goroutines,processors"),
	}
	return found.during(lives.Span)
}

// startedByUser is false for the goroutines that a library starts for its own ends, as net/http does for each request.
func startedByUser(s analysis.Stack) bool {
	for _, frame := range s {
		if !gofunc.IsPlumbing(frame.Func, frame.File) {
			return gofunc.IsUsers(frame.Func, frame.File)
		}
	}
	return false
}

// sampledShare returns the part of the samples that is under a function.
func sampledShare(samples []analysis.Weighted, function string) float64 {
	var under, all int64
	for _, s := range samples {
		if all += s.Weight; s.Stack.Calls(function) {
			under += s.Weight
		}
	}
	return ratio(under, all)
}

package diagnose

import (
	"fmt"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/units"
)

func stopTheWorld(f *facts) *Finding {
	var callers []analysis.Weighted
	var all analysis.Tally
	var worst *analysis.Cause
	for i, p := range f.Pauses {
		if !isGCPause(p.Reason) && p.Stack.IsPrograms() {
			callers = append(callers, analysis.Weighted{Stack: p.Stack, Weight: int64(p.Total)})
			if all.Merge(p.Tally); worst == nil {
				worst = &f.Pauses[i]
			}
		}
	}
	if f.share(all.Total) < 0.07 || all.Total < noticeable {
		return nil
	}
	culprit, _ := culpritOf(callers)
	found := &Finding{
		Summary: fmt.Sprintf("Every goroutine was stopped %s, for %s of the time. Most of that is %q, asked for by %s, for up to %s at once.",
			units.Plural(all.Count, "time"), units.Percent(f.share(all.Total)), worst.Reason, name(culprit), units.Duration(worst.Longest.Length())),
		Advice:  "Read runtime/metrics, which stops nothing, instead of ReadMemStats. Take dumps of all goroutines only on demand; runtime.NumGoroutine is free.",
		Culprit: culprit, CostKind: Wall, Cost: all.Total,
		Evidence: evidence{"pauses": float64(all.Count), "paused_share": f.share(all.Total), "longest_ns": float64(worst.Longest.Length())},
		Command:  f.command("report", "-show", "gc"),
	}
	return found.during(all.Span)
}

package diagnose

import (
	"fmt"
	"strings"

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
		Advice:  pauseAdvice(worst.Reason),
		Culprit: culprit, CostKind: Wall, Cost: all.Total,
		Evidence: evidence{"pauses": float64(all.Count), "paused_share": f.share(all.Total), "longest_ns": float64(worst.Longest.Length())},
		Command:  f.command("report", "-show", "gc"),
	}
	return found.during(all.Span)
}

func pauseAdvice(reason string) string {
	switch {
	case strings.Contains(reason, "mem stats"):
		return "Read runtime/metrics, which stops nothing, instead of calling ReadMemStats."
	case strings.Contains(reason, "goroutine"):
		return "Look at all goroutines only on demand. runtime.NumGoroutine and runtime/metrics stop nothing, and neither does a goroutine's own stack."
	}
	return "Make that call once, or seldom, and not in a loop or for each request."
}

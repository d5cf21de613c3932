package verdict

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/analysis/gc"
	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/units"
)

// StopTheWorld is pauses that the program asks for.
const StopTheWorld ID = "stop-the-world"

// stopTheWorld proposes the pauses that the program asks for.
func stopTheWorld(f *facts) []candidate {
	var callers []tally.Weighted
	var all tally.Tally
	var worst *gc.Cause
	for i, p := range f.Pauses {
		if !isGCPause(p.Reason) && p.Stack.IsPrograms() && !p.Stack.Library().Calls("testing.") {
			callers = append(callers, tally.Weighted{Stack: p.Stack, Weight: int64(p.Total)})
			all.Merge(p.Tally)
			worst = cmp.Or(worst, &f.Pauses[i])
		}
	}
	if worst == nil {
		return nil
	}
	at := f.locate(callers)
	// Stopping and starting the world takes time before and after the pause itself.
	paused := f.elapsed.parts.where(func(p *part) bool {
		return p.State == critical.StatePause || p.Stack.Place() == worst.Stack.Place()
	})
	c := f.elapsed.propose(f, paused, at)
	c.Cost = min(max(c.Cost, all.Total), 3*all.Total)
	c.Summary = fmt.Sprintf("Every goroutine was stopped %s, for %s of the time. "+
		"Most of that is %q, asked for by %s, for up to %s at once.",
		units.Plural(all.Count, "time"), units.Percent(f.share(all.Total)), worst.Reason, where(at),
		units.Duration(worst.Longest.Length()))
	c.Advice = adviceAt(at, pauseAdvice(worst.Reason))
	c.Evidence = evidence{
		"pauses": float64(all.Count), "paused_share": f.share(all.Total), "longest_ns": float64(worst.Longest.Length()),
	}
	c.Command = f.command("report", "-show", "gc")
	return []candidate{c.during(all.Span)}
}

func isGCPause(reason string) bool { return strings.HasPrefix(reason, "GC ") }

func pauseAdvice(reason string) string {
	switch {
	case strings.Contains(reason, "mem stats"):
		return "Read runtime/metrics, which stops nothing, instead of calling ReadMemStats."
	case strings.Contains(reason, "goroutine"):
		return "Look at all goroutines only on demand. " +
			"runtime.NumGoroutine and runtime/metrics stop nothing, and neither does a goroutine's own stack."
	}
	return "Make that call once, or seldom, and not in a loop or for each request."
}

package diagnose

import (
	"fmt"
	"strings"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/gofunc"
	"github.com/goscope/goscope/internal/units"
)

func forcedGC(f *facts) *Finding {
	var callers []analysis.Weighted
	var forced analysis.Tally
	for _, c := range f.Begun {
		if forcesGC(c.Stack) {
			callers = append(callers, analysis.Weighted{Stack: c.Stack, Weight: int64(c.Total)})
			forced.Merge(c.Tally)
		}
	}
	if forced.Count < 5 || f.share(forced.Total) < 0.1 {
		return nil
	}
	_, waited := f.onPath(func(l *analysis.Leg) bool { return forcesGC(l.Stack) })
	cost := max(waited.Total, scaled(f.gcLoad().wall, ratio(forced.Total, f.Trace.GC.Active)))
	if f.share(cost) < 0.05 || cost < noticeable {
		return nil
	}
	culprit, share := culpritOf(callers)
	found := &Finding{
		Summary: fmt.Sprintf("The program forces %s of the %s, which keeps the GC at work for %s of the time; %s asks for %s of that.",
			units.Count(forced.Count), units.Plural(f.Trace.GC.Cycles, "GC cycle"), units.Percent(f.share(forced.Total)), name(culprit), units.Percent(share)),
		Advice:  "Remove the call of runtime.GC or debug.FreeOSMemory: each marks the whole heap. To hold memory down, set GOMEMLIMIT and let the runtime choose when.",
		Culprit: culprit, CostKind: Wall, Cost: cost,
		Evidence: evidence{"forced_cycles": float64(forced.Count), "cycles": float64(f.Trace.GC.Cycles), "active_ns": float64(forced.Total)},
		Command:  f.command("report", "-show", "gc"),
	}
	return found.during(forced.Span)
}

// forcesGC leaves out the cycles that Go's own packages ask for, as testing does before a benchmark.
func forcesGC(s analysis.Stack) bool {
	library := s.Library()
	for _, frame := range library {
		if pkg := gofunc.Package(frame.Func); !strings.HasPrefix(pkg, "runtime") || pkg == "runtime/pprof" {
			return false
		}
	}
	return s.IsUsers() && library.Calls("runtime.GC", "runtime/debug.FreeOSMemory", "runtime/debug.freeOSMemory") && !s.IsRecorders()
}

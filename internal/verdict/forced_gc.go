package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/stack"
)

// ForcedGC is GC cycles that the program asks for.
const ForcedGC ID = "forced-gc"

// forcedGC proposes the cycles that the program asks for.
func forcedGC(f *facts) []candidate {
	var callers []tally.Weighted
	for _, c := range f.Begun {
		if forcesGC(c.Stack) {
			callers = append(callers, tally.Weighted{Stack: c.Stack, Weight: int64(c.Total)})
		}
	}
	forced := f.forcedCycles()
	if forced.Count < 3 {
		return nil
	}
	at, gc := f.locate(callers), &f.Trace.GC
	waits := f.elapsed.parts.where(func(p *part) bool { return forcesGC(p.Stack) })
	others := f.elapsed.parts.where(func(p *part) bool { return isCollecting(p) && !forcesGC(p.Stack) })
	c := f.elapsed.propose(f, slices.Concat(waits, others), at)
	c.Cost = max(waits.total(), scaled(f.gcTime(), ratio(forced.Total, gc.Active)))
	c.Summary = fmt.Sprintf("The program forces %s of the %s, which keeps the GC at work for %s of the time; "+
		"%s of that is asked for in %s.",
		units.Count(forced.Count), units.Plural(gc.Cycles, "GC cycle"), units.Percent(f.share(forced.Total)),
		units.Percent(shareUnder(callers, at)), where(at))
	c.Advice = adviceAt(at, "Remove the call of runtime.GC or debug.FreeOSMemory: each marks the whole heap. "+
		"To hold memory down, set GOMEMLIMIT and let the runtime choose when.")
	c.Evidence = evidence{
		"forced_cycles": float64(forced.Count), "cycles": float64(gc.Cycles), "active_ns": float64(forced.Total),
	}
	c.Command = f.command("report", "-show", "gc")
	return []candidate{c.during(forced.Span)}
}

func (f *facts) forcedCycles() (forced tally.Tally) {
	for _, c := range f.Begun {
		if forcesGC(c.Stack) {
			forced.Merge(c.Tally)
		}
	}
	return forced
}

func asksForGC(s stack.Stack) bool {
	return s.Calls("runtime.GC", "runtime/debug.FreeOSMemory", "runtime/debug.freeOSMemory")
}

// forcesGC leaves out the cycles that Go's own packages ask for, as testing does before a benchmark.
func forcesGC(s stack.Stack) bool {
	if !asksForGC(s) {
		return false
	}
	for _, frame := range s.Library() {
		if pkg := stack.Package(frame.Func); !strings.HasPrefix(pkg, "runtime") || pkg == "runtime/pprof" {
			return false
		}
	}
	return s.InModule() && !s.IsRecorders()
}

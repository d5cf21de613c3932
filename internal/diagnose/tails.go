package diagnose

import (
	"fmt"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/units"
)

// slowTail is the tasks or regions of one name whose slow instances lose their time in one way.
type slowTail struct {
	*analysis.Annotation
	// legs are the slow instances' losses, and extra is how much more that is than in a typical one.
	legs  []analysis.Leg
	extra time.Duration
}

// worstTail returns the tail that the chosen legs lengthen most, if they are the main reason for it.
func (f *facts) worstTail(test func(*analysis.Leg) bool) (worst *slowTail) {
	const (
		fewest     = 10
		leastExtra = 25 * time.Millisecond
	)
	for i := range f.Annotations {
		a := &f.Annotations[i]
		t := a.Tail
		if t == nil || a.Count-a.Incomplete < fewest || t.Slow < 3*t.Typical {
			continue
		}
		legs, slow := legsWhere(t.SlowLegs, test)
		_, typical := legsWhere(t.TypicalLegs, test)
		extra := slow.Total/time.Duration(t.SlowCount) - typical.Total/time.Duration(t.TypicalCount)
		// A region's tail is mostly its task's too, and the task says more.
		if extra >= leastExtra && extra >= (t.Slow-t.Typical)/2 && (worst == nil || extra > worst.extra+worst.extra/5) {
			worst = &slowTail{a, legs, extra}
		}
	}
	return worst
}

// finding says that the slow instances spend the extra time as told.
func (t *slowTail) finding(f *facts, how string, culprit analysis.Place, advice string) *Finding {
	found := &Finding{
		Summary: fmt.Sprintf("The %s %q takes %s at p99 and %s at p50. The slow ones spend %s longer %s.",
			t.Kind, t.Name, units.Duration(t.P99), units.Duration(t.P50), units.Duration(t.extra), how),
		Advice: advice, Culprit: culprit, CostKind: Latency, Cost: t.extra, Severity: latencySeverity(t.extra),
		Evidence: evidence{"p50_ns": float64(t.P50), "p99_ns": float64(t.P99), "count": float64(t.Count)},
		Command:  f.command("report", "-"+t.Kind, t.Name),
	}
	return found.during(t.Tail.Slowest)
}

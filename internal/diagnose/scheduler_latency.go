package diagnose

import (
	"fmt"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/units"
)

func schedulerLatency(f *facts) *Finding {
	var victim *analysis.Wakeups
	for _, w := range f.Wakeups {
		if f.isStarved(w) && (victim == nil || worseOff(w, victim)) {
			victim = w
		}
	}
	if victim == nil {
		return nil
	}
	culprit, share := culpritOf(f.AheadOfWakeups)
	p99, count := victim.Delays.Quantile(99), victim.Delays.Count()
	found := &Finding{
		Summary: fmt.Sprintf("%s needs a processor for only %s at a time, but once woken it waits %s at p99 to get one; %s of %s waited over %v. Meanwhile %s had %s of the processors' time.",
			name(victim.Stack.Place()), units.Duration(victim.Ran/time.Duration(count)), units.Duration(p99),
			units.Count(victim.Late.Count), units.Plural(count, "wake-up"), analysis.LateWakeup, name(culprit), units.Percent(share)),
		Advice:  "Go has no priorities, so keep the queue short: run the heavy work on no more goroutines than there are cores, or one fewer, and yield between its chunks.",
		Culprit: culprit, CostKind: Latency, Cost: p99, Severity: latencySeverity(p99),
		Evidence: evidence{"p50_ns": float64(victim.Delays.Quantile(50)), "p99_ns": float64(p99), "wakeups": float64(count), "late": float64(victim.Late.Count), "culprit_share": share},
		Command:  f.command(append([]string{"profile", "-type", "wall"}, windowFlags(victim.Worst)...)...),
	}
	return found.during(victim.Worst)
}

// isStarved reports whether goroutines with little to do were late again and again, with every core taken.
func (f *facts) isStarved(w *analysis.Wakeups) bool {
	count := w.Delays.Count()
	often := w.Late.Count >= 3 && w.Late.Count >= count/50 && (w.Late.Span.Length() > 2*w.Worst.Length() || w.Worst.Length() > 25*analysis.LateWakeup) && f.share(w.Late.Span.Length()) >= 0.1
	return often && w.Delays.Quantile(99) >= 2*analysis.LateWakeup && w.Ran/time.Duration(count) < w.Late.Mean()/20 && f.spareCores(w.Worst) < f.cores/4
}

// worseOff prefers the user's own code as the victim to name.
func worseOff(a, b *analysis.Wakeups) bool {
	if a.Stack.IsUsers() != b.Stack.IsUsers() {
		return a.Stack.IsUsers()
	}
	return a.Delays.Quantile(99) > b.Delays.Quantile(99)
}

package verdict

import (
	"fmt"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/analysis/watch"
	"github.com/goscope/goscope/internal/base/units"
)

// SchedulerLatency is light goroutines that wait behind heavy ones for a processor.
const SchedulerLatency ID = "scheduler-latency"

// schedulerLatency proposes the waits for a processor of goroutines that have little to do, when every core is taken.
func schedulerLatency(f *facts) []candidate {
	var victim *watch.Wakeups
	for _, w := range f.Wakeups {
		if f.isStarved(w) && (victim == nil || f.worseOff(w, victim)) {
			victim = w
		}
	}
	if victim == nil {
		return nil
	}
	p99, count := victim.Delays.Quantile(99), victim.Delays.Count()
	var c candidate
	ahead := f.weightsAsParts(f.AheadOfWakeups)
	var hog site
	if sites := f.byPlace(ahead); len(sites) > 0 {
		hog = sites[0]
	}
	c.Places = hog.Places
	c.CostKind, c.Cost, c.occasions = Latency, lateness(victim), victim.Late.Count
	share := ratio(hog.parts.total(), ahead.total())
	c.Summary = fmt.Sprintf("%s needs a processor for only %s at a time, but once woken it waits up to %s to get one; "+
		"%s of %s waited over %v. Meanwhile %s had %s of the processors' time.",
		name(f.locateOne(victim.Stack).Culprit), units.Duration(victim.Ran/time.Duration(count)),
		units.Duration(victim.Worst.Length()),
		units.Count(victim.Late.Count), units.Plural(count, "wake-up"), watch.LateWakeup, name(c.Culprit),
		units.Percent(share))
	known, advice := remedy(hog.parts)
	c.Summary += known
	c.Advice = strings.TrimSpace(advice + " Go has no priorities, so keep the queue short: " +
		"run the heavy work on no more goroutines than there are cores, or one fewer, and yield between its chunks.")
	c.Evidence = evidence{
		"p50_ns": float64(victim.Delays.Quantile(50)), "p99_ns": float64(p99),
		"wakeups": float64(count), "late": float64(victim.Late.Count), "culprit_share": share,
	}
	c.Command = f.command(append([]string{"profile", "-type", "wall"}, windowFlags(victim.Worst)...)...)
	return []candidate{c.during(victim.Worst)}
}

// lateness is how long a late wake-up waits, however few they are.
func lateness(w *watch.Wakeups) time.Duration { return max(w.Delays.Quantile(99), w.Late.Mean()) }

func (f *facts) isStarved(w *watch.Wakeups) bool {
	const light = 20 // times less than it waits
	// One hiccup of the machine makes many goroutines late at once.
	again := w.Late.Count >= 3 && (w.Late.Span.Length() > 2*w.Worst.Length() || w.Worst.Length() > severeLatency)
	return again && w.Ran/time.Duration(w.Delays.Count()) < w.Late.Mean()/light && f.coresAreFull(w.Worst)
}

// worseOff prefers the user's own code as the victim to name.
func (f *facts) worseOff(a, b *watch.Wakeups) bool {
	if f.hasOwn(a.Stack) != f.hasOwn(b.Stack) {
		return f.hasOwn(a.Stack)
	}
	return lateness(a) > lateness(b)
}

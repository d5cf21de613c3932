package diagnose

import (
	"fmt"
	"time"

	"github.com/goscope/goscope/internal/units"
)

func cpuStarved(f *facts) *Finding {
	use := f.Digest.CPUUse
	if use == nil {
		return nil
	}
	// More processors than the machine has cores lose nothing: there was no more to be had.
	var possible, working time.Duration
	for step := range f.steps() {
		busy := f.Busy.Mean(step)
		possible, working = possible+scaled(step.Length(), min(busy, f.cores)), working+scaled(step.Length(), min(busy, 1))
	}
	possible = min(possible, use.Held)
	got := ratio(use.Used, possible)
	if got > 0.6 || possible < 500*time.Millisecond || f.share(working) < 0.3 {
		return nil
	}
	culprit, _ := culpritOf(f.Sampled)
	found := &Finding{
		Summary: fmt.Sprintf("Goroutines were ready to use %s of CPU time, and the system gave the process %s (%s). A quota or another process had the rest, so running times here read too long; %s needs the most.",
			units.Duration(possible), units.Duration(use.Used), units.Percent(got), name(culprit)),
		Advice:  "The cause is outside the code. Check the container's CPU limit and its throttling, and what else runs on the machine; under a quota, GOMAXPROCS should not exceed it.",
		Culprit: culprit, CostKind: Wall, Cost: scaled(working, 1-got),
		Evidence: evidence{"wanted_ns": float64(possible), "used_ns": float64(use.Used), "got_share": got},
		Command:  f.command("report", "-show", "processors,metrics"),
	}
	return found.during(f.window)
}

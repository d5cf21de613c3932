package verdict

import (
	"fmt"
	"time"

	"github.com/goscope/goscope/internal/base/units"
)

// CPUStarved is a system that gives the process less CPU time than it is ready to use.
const CPUStarved ID = "cpu-starved"

// cpuStarved proposes the CPU time that goroutines were ready to use, and the system did not give.
func cpuStarved(f *facts) []candidate {
	if !seesCPUTime(f) {
		return nil
	}
	use := f.Digest.CPUUse
	// More processors than the machine has cores lose nothing: there was no more to be had.
	var wanted time.Duration
	for step := range f.steps(f.window) {
		wanted += scaled(step.Length(), min(f.Busy.Mean(step), f.cores))
	}
	wanted = min(wanted, use.Held)
	// The two clocks differ by some tenths even on a quiet machine, as threads are woken and put to sleep.
	const leastShortfall = 0.4
	got := ratio(use.Used, wanted)
	// The system counts CPU time in ticks of 10 ms, which say nothing of a short while.
	const measurable = 100 * time.Millisecond
	if wanted < measurable || got > 1-leastShortfall {
		return nil
	}
	working := f.elapsed.parts.where(func(p *part) bool { return !p.Reason.Blocked() })
	c := f.elapsed.propose(f, nil, f.locate(f.Sampled))
	c.Cost = scaled(min(working.total(), wanted), 1-got)
	c.Summary = fmt.Sprintf("Goroutines were ready to use %s of CPU time, and the system gave the process %s (%s). "+
		"A quota or another process had the rest, so running times here read too long; %s needs the most.",
		units.Duration(wanted), units.Duration(use.Used), units.Percent(got), name(c.Culprit))
	c.Advice = "The cause is outside the code. Check the container's CPU limit and its throttling, " +
		"and what else runs on the machine; under a quota, GOMAXPROCS should not exceed it."
	c.Evidence = evidence{"wanted_ns": float64(wanted), "used_ns": float64(use.Used), "got_share": got}
	c.Command = f.command("report", "-show", "processors,metrics")
	return []candidate{c.during(f.window)}
}

func seesCPUTime(f *facts) bool { return withTrace(f) && f.Digest.CPUUse != nil }

package lab

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/google/pprof/profile"

	"github.com/goscope/goscope/internal/lab/harness"
)

// prove fails unless the profilers that were asked for were on, and no others.
func prove(config harness.Config, e harness.Evidence) error {
	on := config.Profilers
	for _, p := range []struct {
		name           string
		wanted, seenOn bool
	}{
		{"cpu", on.CPUHz > 0, e.CPUBusy},
		{"mem", on.MemBytes > 0, e.SawAllocation},
		{"block", on.BlockNanos > 0, e.SawBlocking},
		{"mutex", on.MutexFraction > 0, e.SawContention},
		{"goroutine", on.Goroutine, e.Wrote["goroutine"]},
		// These two share the runtime's tracer.
		{"trace", on.Trace, e.Tracing && (!on.Flight || e.Wrote["trace"])},
		{"flight", on.Flight, e.Tracing && e.Wrote["flight"]},
	} {
		const advice = "the workload must leave the profilers alone"
		switch {
		case p.wanted && (!p.seenOn || !e.Wrote[p.name]):
			return fmt.Errorf("the %s profiler should have been on, and produced nothing: %s", p.name, advice)
		case !p.wanted && p.seenOn:
			return fmt.Errorf("the %s profiler should have been off, and was on: %s", p.name, advice)
		}
	}
	if on.CPUHz == 0 {
		return nil
	}
	data, err := os.ReadFile(filepath.Join(config.Dir, harness.CPUProfileFile))
	if err != nil {
		return err
	}
	return proveCPU(data, on.CPUHz, e.CPUProfiled)
}

func proveCPU(data []byte, hz int, profiled time.Duration) error {
	p, err := profile.ParseData(data)
	if err != nil {
		return fmt.Errorf("the cpu profiler wrote no profile: %w", err)
	}
	period := time.Second / time.Duration(hz)
	if p.Period != int64(period) {
		return fmt.Errorf("the cpu profiler sampled every %v, not every %v: choose another rate",
			time.Duration(p.Period), period)
	}
	// A workload that mostly waits may rightly have no sample, and no kernel ticks as often as it is asked to.
	if len(p.Sample) == 0 && profiled > 30*max(period, 10*time.Millisecond) {
		return errors.New("the cpu profiler took no sample of a busy process: this system may not deliver SIGPROF")
	}
	return nil
}

package plan

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/goscope/goscope/internal/base/uniq"
	"github.com/goscope/goscope/internal/lab/overhead"
)

// Sweep is a series of jobs that shows how a cost grows.
type Sweep string

// The sweeps.
const (
	SweepDuration   Sweep = "duration"   // a profile's size against its duration
	SweepMemory     Sweep = "memory"     // the profiler's memory against time under load
	SweepStacks     Sweep = "stacks"     // the profiler's memory against distinct stacks and labels
	SweepGoroutines Sweep = "goroutines" // the pause of a collection against goroutines
)

// Sweeps lists them all.
var Sweeps = []Sweep{SweepDuration, SweepMemory, SweepStacks, SweepGoroutines}

var sweepDefaults = map[Sweep]struct {
	workload         string
	profilers, steps []string
}{
	SweepDuration:   {"json", []string{"cpu"}, []string{"250ms", "500ms", "1s", "2s", "4s"}},
	SweepMemory:     {"service", []string{"all"}, []string{"1s", "2s", "4s", "8s"}},
	SweepStacks:     {"service", []string{"cpu", "mem"}, []string{"10", "100", "1000", "10000"}},
	SweepGoroutines: {"service", []string{"goroutine"}, []string{"100", "1000", "10000", "100000"}},
}

// OverTime reports whether the sweep's steps are durations. The others' are counts.
func (s Sweep) OverTime() bool { return s == SweepDuration || s == SweepMemory }

// SweepJobs returns a job for each step of a sweep over each comparison of m.
func (s Settings) SweepJobs(sweep Sweep, m Matrix, steps []string) ([]Job, error) {
	defaults := sweepDefaults[sweep]
	m.Workloads = orDefault(m.Workloads, overhead.Workload{Name: defaults.workload})
	m.Profilers = orDefault(m.Profilers, defaults.profilers...)
	if sweep == SweepStacks {
		// A profiler holds only the stacks that it has sampled, and the CPU profiler only until it is collected.
		s.Period = cmp.Or(s.Period, time.Hour)
		if s.Rates.MemBytes == DefaultRates.MemBytes {
			s.Rates.MemBytes = 4 << 10
		}
	}
	comparisons, err := m.Comparisons(s.Rates)
	if err != nil {
		return nil, err
	}
	s.Runs, s.Load, s.Period = cmp.Or(s.Runs, 2), cmp.Or(s.Load, time.Second), cmp.Or(s.Period, 250*time.Millisecond)
	var jobs []Job
	for _, j := range s.Jobs(comparisons...) {
		if !sweep.OverTime() && j.Workload.Name != defaults.workload {
			return nil, fmt.Errorf("the %s sweep needs the %s workload", sweep, defaults.workload)
		}
		j.Sweep = sweep
		for _, text := range orDefault(steps, defaults.steps...) {
			step, err := sweep.parseStep(text)
			if err != nil {
				return nil, err
			}
			jobs = uniq.Append(jobs, j.atStep(step))
		}
	}
	return jobs, nil
}

func (s Sweep) parseStep(text string) (int64, error) {
	if s.OverTime() {
		if d, err := time.ParseDuration(text); err == nil && d > 0 {
			return int64(d), nil
		}
		return 0, fmt.Errorf("the %s sweep takes steps such as 2s, not %q", s, text)
	}
	if n, err := strconv.ParseInt(text, 10, 32); err == nil && n > 0 {
		return n, nil
	}
	return 0, fmt.Errorf("the %s sweep takes steps such as 1000, not %q", s, text)
}

func (j Job) atStep(step int64) Job {
	switch j.Sweep {
	case SweepDuration:
		j.Load, j.Profilers.Period = time.Duration(step), time.Duration(step)
	case SweepMemory:
		j.Load = time.Duration(step)
	case SweepStacks:
		j.Workload.Stacks = int(step)
	case SweepGoroutines:
		j.Workload.Goroutines = int(step)
	}
	return j
}

// Step returns where in its sweep the job lies, in nanoseconds or as a count.
func (j Job) Step() int64 {
	switch j.Sweep {
	case SweepStacks:
		return int64(j.Workload.Stacks)
	case SweepGoroutines:
		return int64(j.Workload.Goroutines)
	}
	return int64(j.Load)
}

// Curve returns a value that is the same for all steps of one sweep, and for no other job.
func (j Job) Curve() Job { return j.atStep(0) }

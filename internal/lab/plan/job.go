// Package plan turns flags and job files into a list of jobs.
package plan

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"time"

	"github.com/goscope/goscope/internal/base/uniq"
	"github.com/goscope/goscope/internal/lab/overhead"
)

// Job is a comparison, and how long to measure it.
type Job struct {
	overhead.Comparison
	Load time.Duration // of each process
	// The job ends at Runs pairs or when its Budget is spent; 0 sets no such limit.
	Runs   int
	Budget time.Duration
	// Precision, if not 0, ends the job once its margin is that small: 0.01 is ±1%.
	Precision float64
	// OneBudget has the measurement with equal GC pacing share the Budget, and not get as much again.
	OneBudget bool
	Perf      bool
	Sweep     Sweep // "" unless the job is a step of one
}

// Several is how many GC cycles and collections a process should see.
const Several = 3

// Defaults of Settings.
const (
	DefaultBudget    = 10 * time.Second
	DefaultPrecision = 0.01
	DefaultLongRuns  = 5
)

// Settings apply to every job of a plan. Zero values of Budget, Load, Runs and
// the period are derived from the others.
type Settings struct {
	Rates        Rates
	Period       time.Duration
	Toolchains   []string
	Method       overhead.Method
	GC           overhead.GCControl
	Budget, Load time.Duration
	Runs         int
	Precision    float64
	Perf         bool
}

// Jobs makes a job of each distinct comparison for each toolchain.
func (s Settings) Jobs(comparisons ...overhead.Comparison) []Job {
	var jobs []Job
	for _, c := range comparisons {
		for _, toolchain := range orDefault(s.Toolchains, "") {
			c.Toolchain = toolchain
			jobs = uniq.Append(jobs, s.job(c))
		}
	}
	return jobs
}

func (s Settings) job(c overhead.Comparison) Job {
	c.Method, c.GC = cmp.Or(s.Method, overhead.Slices), s.GC
	j := Job{Comparison: c, Load: s.Load, Runs: s.Runs, Budget: s.Budget, Perf: s.Perf}
	budget := cmp.Or(s.Budget, DefaultBudget)
	if j.Runs == 0 && c.Method == overhead.LongRuns {
		j.Runs = DefaultLongRuns
	}
	pairs := float64(j.Runs)
	if j.Runs == 0 {
		// More time buys more pairs and longer ones in equal measure: ten pairs in ten seconds.
		pairs = max(5, math.Sqrt(10*budget.Seconds()))
		j.Budget, j.Precision = budget, s.Precision
	} else if j.Load == 0 {
		j.Budget = 0 // it has been shared out among the runs
	}
	if j.Load == 0 {
		const shareUnderLoad = 0.9 // the rest starts processes
		const step = 10 * time.Millisecond
		j.Load = max(step, time.Duration(shareUnderLoad*float64(budget)/(2*pairs)).Truncate(step))
	}
	j.Profilers.Period = cmp.Or(c.Profilers.Period, s.Period,
		max(time.Millisecond, (j.Load/Several).Truncate(time.Millisecond)))
	return j
}

// Expected is about how long the job takes.
func (j Job) Expected() time.Duration {
	underLoad := 2 * j.Load * time.Duration(j.Runs)
	if j.Runs == 0 || j.Budget > 0 && j.Budget < underLoad {
		return j.Budget
	}
	return underLoad
}

// String names the job in messages.
func (j Job) String() string {
	name := j.Workload.Name
	if j.Base != "" {
		return name
	}
	if j.Workload.JSONFile != "" {
		name += " (" + filepath.Base(j.Workload.JSONFile) + ")"
	}
	name = fmt.Sprintf("%s ×%d, %s", name, j.Concurrency, j.Profilers.Name)
	if j.Toolchain != "" {
		name += ", " + j.Toolchain
	}
	return name
}

// Shard returns part index, counted from 1, of jobs dealt out into count parts.
// The steps of a sweep stay together, since one curve must come from one machine.
func Shard(jobs []Job, index, count int) []Job {
	var part []Job
	hands := map[Job]int{}
	for _, j := range jobs {
		curve := j.Curve()
		if _, dealt := hands[curve]; !dealt {
			hands[curve] = len(hands) % count
		}
		if hands[curve] == index-1 {
			part = append(part, j)
		}
	}
	return part
}

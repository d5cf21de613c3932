package store

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/lab/plan"
)

// studyColumns are those of nsrip-dd/profiler-overhead-testing, which also has profile-bytes.
var studyColumns = []string{"name", "iters", "ns", "cpu-ns", "profiles", "concurrency"}

type studyRow struct {
	Name         string        `json:"name"`
	Iterations   int64         `json:"iters"`
	Wall         time.Duration `json:"ns"`
	CPU          time.Duration `json:"cpu_ns"`
	Profiles     string        `json:"profiles"`
	ProfileBytes int64         `json:"profile_bytes,omitempty"`
	Concurrency  int           `json:"concurrency"`
}

// readStudy compares each workload's runs under some profilers with its runs
// under none. Runs that have no such baseline are a sweep over their durations.
func readStudy(s *sheet) (*Set, error) {
	var jobs []plan.Job
	runs := map[plan.Job][]overhead.Run{}
	err := eachRow(s, func(r studyRow) error {
		job := plan.Job{Comparison: overhead.Comparison{
			Workload:    overhead.Workload{Name: r.Name},
			Profilers:   overhead.Profilers{Name: strings.ReplaceAll(strings.ToLower(r.Profiles), ";", "+")},
			Concurrency: r.Concurrency, Method: overhead.LongRuns,
		}}
		if r.Name == "" || r.Profiles == "" || r.Concurrency < 1 {
			return errors.New("a row needs a name, its profiles, and a concurrency of at least 1")
		}
		if runs[job] == nil {
			jobs = append(jobs, job)
		}
		run := overhead.Run{Ops: r.Iterations, Wall: r.Wall, User: r.CPU, ProfileBytes: r.ProfileBytes}
		runs[job] = append(runs[job], run)
		return savedRun(run).check()
	})
	if err != nil {
		return nil, err
	}
	set := &Set{Name: s.name}
	for _, job := range jobs {
		baseline := job
		baseline.Profilers.Name = plan.None
		if _, err := plan.DefaultRates.Profilers(job.Profilers.Name); err != nil {
			set.Warnings = append(set.Warnings, fmt.Sprintf("%v may be misspelt: %v", job, err))
		}
		switch {
		case job == baseline:
			treated := func(j plan.Job) bool {
				return j != job && j.Workload == job.Workload && j.Concurrency == job.Concurrency
			}
			if !slices.ContainsFunc(jobs, treated) {
				set.Warnings = append(set.Warnings,
					fmt.Sprintf("%v is left out: no row with a profiler has that name and concurrency", job))
			}
		case runs[baseline] != nil:
			series := Series{Baseline: runs[baseline], Treated: runs[job], Ending: Complete}
			set.Measurements = append(set.Measurements, &Measurement{Job: job, Plain: series, TimesOnly: true})
		case durationsVary(runs[job]):
			set.Measurements = append(set.Measurements, studySweep(job, runs[job])...)
		default:
			set.Warnings = append(set.Warnings,
				fmt.Sprintf("%v is left out: no row has profiles \"none\" to compare it with", job))
		}
	}
	if len(set.Measurements) == 0 {
		return nil, fmt.Errorf("%s has nothing to compare\n"+
			"It needs rows with a profiler, and rows of the same name and concurrency with profiles \"none\"", s.name)
	}
	return set, nil
}

func durationsVary(runs []overhead.Run) bool {
	byWall := func(a, b overhead.Run) int { return cmp.Compare(a.Wall, b.Wall) }
	return slices.MaxFunc(runs, byWall).Wall > slices.MinFunc(runs, byWall).Wall*3/2
}

func studySweep(job plan.Job, runs []overhead.Run) []*Measurement {
	job.Sweep = plan.SweepDuration
	var steps []*Measurement
	for _, run := range runs {
		job.Load = run.Wall / time.Duration(job.Concurrency) // the study adds up the time of all goroutines
		steps = append(steps, &Measurement{
			Job: job, Plain: Series{Treated: []overhead.Run{run}, Ending: Complete}, TimesOnly: true,
		})
	}
	return steps
}

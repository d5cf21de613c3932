package measure

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/base/uniq"
	"github.com/goscope/goscope/internal/lab"
	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/lab/plan"
)

// Request is what to measure, in the terms of the flags of 'goscope overhead'. What is empty has its default.
type Request struct {
	Settings    plan.Settings
	Workloads   []string
	Profilers   []string
	Concurrency []int
	JSONFile    string
	// Bench selects benchmarks of the Packages.
	Bench    string
	Packages []string
	Sweeps   []plan.Sweep
	Steps    []string
	// Config is a job file, which replaces all of the above but the Settings.
	Config string
	// Shard counts from 1 to Shards.
	Shard, Shards int
	// Needed are the workloads that are an error if this machine cannot run them. Others are left out.
	Needed []string
	DSN    string

	// Output is a new journal, and Resume one to continue.
	Output, Resume string
	// SamePlan makes it an error if Resume has other jobs than this request.
	SamePlan bool
}

// UsageError is a mistake in a Request.
type UsageError struct{ error }

func usageErrorf(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// planner is a request that has been checked, as far as that goes without building anything.
type planner struct {
	Request
	matrix plan.Matrix
	config plan.Config
}

func newPlanner(r Request) (p *planner, err error) {
	if err := r.check(); err != nil {
		return nil, err
	}
	p = &planner{Request: r}
	if r.Config != "" {
		p.config, err = plan.ReadConfig(r.Config, r.Settings, lab.Workloads)
		p.DSN = cmp.Or(r.DSN, p.config.DSN)
	} else {
		p.matrix, err = r.builtInMatrix()
	}
	return p, err
}

func (r Request) check() error {
	for part := range strings.SplitSeq(r.Bench, "/") {
		if _, err := regexp.Compile(part); err != nil {
			return usageErrorf("-bench: %w", err)
		}
	}
	for _, name := range r.Profilers {
		if _, err := r.Settings.Rates.Profilers(name); err != nil {
			return usageErrorf("-profilers %w", err)
		}
	}
	switch err := lab.CheckGC(r.Settings.GC); {
	case err != nil:
		return UsageError{err}
	case r.Bench == "" && len(r.Packages) > 0:
		return usageErrorf("%q needs -bench if it is a package, or -results if it is saved results", r.Packages[0])
	case r.Bench != "" && slices.ContainsFunc(r.Concurrency, func(n int) bool { return n > 1 }):
		return usageErrorf("a benchmark sets its own concurrency; leave out -concurrency, and use b.RunParallel")
	case len(r.Steps) > 0 && len(r.Sweeps) == 0:
		return usageErrorf("-steps needs -sweep")
	}
	return nil
}

// builtInMatrix lacks the benchmarks, which only a build can find.
func (r Request) builtInMatrix() (m plan.Matrix, err error) {
	m.Concurrency, m.Profilers = r.Concurrency, r.Profilers
	names := r.Workloads
	switch {
	case len(names) > 0 || r.Bench != "":
	case r.JSONFile != "":
		names = []string{"json"}
	case len(r.Profilers) > 0 && len(r.Sweeps) == 0:
		names = lab.Workloads
	}
	for _, name := range names {
		m.Workloads = append(m.Workloads, overhead.Workload{Name: name})
	}
	if r.JSONFile == "" {
		return m, nil
	}
	i := slices.Index(names, "json")
	if i < 0 {
		return m, usageErrorf("-json-file needs the json workload")
	}
	m.Workloads[i].JSONFile, err = plan.Document(r.JSONFile)
	if err != nil {
		return m, fmt.Errorf("-json-file: %w", err)
	}
	return m, nil
}

// jobs returns those that this machine is to run, and warnings about those left out.
func (p *planner) jobs(ctx context.Context, l *lab.Lab) (jobs []plan.Job, warnings []string, err error) {
	all, err := p.allJobs(ctx, l)
	if err != nil {
		return nil, nil, err
	}
	var leftOut []string
	// Shards are dealt first, so that machines with different tools agree on them.
	for _, job := range plan.Shard(all, p.Shard, p.Shards) {
		name, missing := job.Workload.Name, l.Missing(ctx, job.Comparison)
		switch {
		case missing == "":
			jobs = append(jobs, job)
		case p.Config != "" || slices.Contains(p.Needed, name):
			return nil, nil, fmt.Errorf("%v cannot run: %s", job, missing)
		default:
			leftOut = uniq.Append(leftOut, name+" is left out: "+missing)
		}
	}
	if len(jobs) == 0 && len(leftOut) > 0 && p.Shards == 1 {
		return nil, nil, fmt.Errorf("nothing can run: %s", leftOut[len(leftOut)-1])
	}
	return jobs, slices.Concat(p.config.Warnings, leftOut), nil
}

func (p *planner) allJobs(ctx context.Context, l *lab.Lab) (jobs []plan.Job, err error) {
	matrix := p.matrix
	if p.Bench != "" {
		benchmarks, err := l.Benchmarks(ctx, cmp.Or(p.Settings.Toolchains...), p.Bench, p.Packages)
		if err != nil {
			return nil, err
		}
		matrix.Workloads = slices.Concat(matrix.Workloads, benchmarks)
	}
	var comparisons []overhead.Comparison
	switch {
	case p.Config != "":
		return p.config.Jobs, nil
	case len(p.Sweeps) > 0:
		return p.sweepJobs(matrix)
	case len(matrix.Workloads) == 0:
		comparisons, err = plan.Telling(p.Settings.Rates, matrix.Concurrency)
	default:
		comparisons, err = matrix.Comparisons(p.Settings.Rates)
	}
	return p.Settings.Jobs(comparisons...), err
}

func (p *planner) sweepJobs(matrix plan.Matrix) (jobs []plan.Job, _ error) {
	for _, sweep := range p.Sweeps {
		steps, err := p.Settings.SweepJobs(sweep, matrix, p.Steps)
		if err != nil {
			return nil, UsageError{err}
		}
		jobs = append(jobs, steps...)
	}
	return jobs, nil
}

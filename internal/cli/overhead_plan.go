package cli

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/lab"
	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/lab/plan"
)

// overheadRequest is a command line that has been checked, as far as that goes without building anything.
type overheadRequest struct {
	cmd           *cli.Command
	settings      plan.Settings
	matrix        plan.Matrix
	sweeps        []plan.Sweep
	config        plan.Config
	document      string
	shard, shards int
}

func overheadRequestOf(cmd *cli.Command) (r overheadRequest, err error) {
	r.cmd = cmd
	err = cmp.Or(
		refuseWith(cmd, "config", "workload", "bench", "profilers", "concurrency", "json-file", "sweep", "duration"),
		refuseWith(cmd, "sweep", "budget", "precision", "perf", "fail-above"),
		refuseWith(cmd, "resume", "o"),
	)
	switch {
	case err != nil:
		return r, err
	case cmd.Args().Present() && !cmd.IsSet("bench"):
		return r, usageErrorf(cmd, "%q needs -bench if it is a package, or -results if it is saved results", cmd.Args().First())
	}
	for part := range strings.SplitSeq(cmd.String("bench"), "/") {
		if _, err := regexp.Compile(part); err != nil {
			return r, usageErrorf(cmd, "-bench: %v", err)
		}
	}
	r.settings, err = overheadSettingsOf(cmd)
	if err != nil {
		return r, err
	}
	r.shard, r.shards, err = shardFlag(cmd)
	if err != nil {
		return r, err
	}
	r.sweeps, err = choicesOrAll(cmd, "sweep", plan.Sweeps...)
	if err != nil {
		return r, err
	}
	if cmd.IsSet("steps") && len(r.sweeps) == 0 {
		return r, usageErrorf(cmd, "-steps needs -sweep")
	}
	if cmd.IsSet("config") {
		r.config, err = plan.ReadConfig(cmd.String("config"), r.settings, lab.Workloads)
		return r, err
	}
	return r, r.readMatrix()
}

func (r *overheadRequest) dsn() string { return cmp.Or(r.cmd.String("dsn"), r.config.DSN) }

func (r *overheadRequest) readMatrix() (err error) {
	cmd := r.cmd
	r.matrix.Concurrency, err = concurrencyFlag(cmd)
	if err != nil {
		return err
	}
	if cmd.IsSet("bench") && slices.ContainsFunc(r.matrix.Concurrency, func(n int) bool { return n > 1 }) {
		return usageErrorf(cmd, "a benchmark sets its own concurrency; leave out -concurrency, and use b.RunParallel")
	}
	r.matrix.Profilers = commaList(cmd, "profilers")
	for _, name := range r.matrix.Profilers {
		if _, err := r.settings.Rates.Profilers(name); err != nil {
			return usageErrorf(cmd, "-profilers %v", err)
		}
	}
	names, err := choicesOrAll(cmd, "workload", lab.Workloads...)
	if err != nil {
		return err
	}
	if cmd.IsSet("json-file") {
		r.document, err = plan.Document(cmd.String("json-file"))
		if err != nil {
			return fmt.Errorf("-json-file: %w", err)
		}
	}
	switch {
	case names != nil || cmd.IsSet("bench"):
	case r.document != "":
		names = []string{"json"}
	case cmd.IsSet("profilers") && r.sweeps == nil:
		names = lab.Workloads
	}
	if r.document != "" && !slices.Contains(names, "json") {
		return usageErrorf(cmd, "-json-file needs the json workload")
	}
	for _, name := range names {
		workload := overhead.Workload{Name: name}
		if name == "json" {
			workload.JSONFile = r.document
		}
		r.matrix.Workloads = append(r.matrix.Workloads, workload)
	}
	return nil
}

// plan returns the jobs that this machine is to run, and warnings about those left out.
func (r *overheadRequest) plan(ctx context.Context, l *lab.Lab) ([]plan.Job, []string, error) {
	all, err := r.allJobs(ctx, l)
	if err != nil {
		return nil, nil, err
	}
	var jobs []plan.Job
	warnings := r.config.Warnings
	// Shards are dealt first, so that machines with different tools agree on them.
	for _, job := range plan.Shard(all, r.shard, r.shards) {
		name, missing := job.Workload.Name, l.Missing(ctx, job.Comparison)
		switch {
		case missing == "":
			jobs = append(jobs, job)
		case r.cmd.IsSet("config") || job.Workload.Package != "" || slices.Contains(commaList(r.cmd, "workload"), name):
			return nil, nil, fmt.Errorf("%v cannot run: %s", job, missing)
		default:
			cause, _, _ := strings.Cut(missing, "\n")
			if warning := fmt.Sprintf("%s is left out: %s", name, cause); !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
	}
	if len(jobs) == 0 && len(warnings) > len(r.config.Warnings) && r.shards == 1 {
		return nil, nil, fmt.Errorf("nothing can run: %s", warnings[len(warnings)-1])
	}
	return jobs, warnings, nil
}

func (r *overheadRequest) allJobs(ctx context.Context, l *lab.Lab) ([]plan.Job, error) {
	if r.cmd.IsSet("config") {
		return r.config.Jobs, nil
	}
	matrix := r.matrix
	if r.cmd.IsSet("bench") {
		packages := r.cmd.Args().Slice()
		if len(packages) == 0 {
			packages = []string{"."}
		}
		benchmarks, err := l.Benchmarks(ctx, cmp.Or(r.settings.Toolchains...), r.cmd.String("bench"), packages)
		if err != nil {
			return nil, err
		}
		if len(benchmarks) == 0 {
			return nil, fmt.Errorf("no benchmark in %s matches %q\nList them with 'go test -list Benchmark'", strings.Join(packages, " "), r.cmd.String("bench"))
		}
		matrix.Workloads = slices.Concat(matrix.Workloads, benchmarks)
	}
	var jobs []plan.Job
	for _, sweep := range r.sweeps {
		steps, err := r.settings.SweepJobs(sweep, matrix, commaList(r.cmd, "steps"))
		if err != nil {
			return nil, usageErrorf(r.cmd, "%v", err)
		}
		jobs = append(jobs, steps...)
	}
	if r.sweeps != nil {
		return jobs, nil
	}
	comparisons, err := matrix.Comparisons(r.settings.Rates)
	if len(matrix.Workloads) == 0 {
		comparisons, err = plan.Telling(r.settings.Rates, matrix.Concurrency)
	}
	return r.settings.Jobs(comparisons...), err
}

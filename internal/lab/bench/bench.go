// Package bench compares the benchmarks of the working tree with those of a git revision.
// docs/reference/bench.md has the method.
package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/base/progress"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/lab"
	"github.com/goscope/goscope/internal/lab/machine"
	"github.com/goscope/goscope/internal/lab/measure"
	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/lab/plan"
	"github.com/goscope/goscope/internal/lab/result"
	"github.com/goscope/goscope/internal/lab/store"
)

// DefaultBudget finds a loss of 5% on a noisy machine.
const DefaultBudget = 15 * time.Second

// Request is what to compare, in the terms of the flags of 'goscope bench'.
type Request struct {
	Base, Bench string
	Packages    []string
	Budget      time.Duration
	// Dir is for the recordings, or "" for a new folder.
	Dir string

	Progress  *progress.Line
	Measuring func(measure.Progress)
	// Measured is called when the timed runs are over.
	Measured func()
}

// comparer holds what the steps of one request share.
type comparer struct {
	Request
	lab    *lab.Lab
	base   lab.Revision
	report *Report
}

// Run returns a report once anything has been measured, also with an error.
func Run(ctx context.Context, r Request) (_ *Report, err error) {
	folder, err := recording.NewFolder(r.Dir, "bench")
	if err != nil {
		return nil, err
	}
	defer folder.RemoveIfEmpty()
	c := &comparer{Request: r, report: newReport(r.Base)}
	c.report.Warnings = append(c.report.Warnings, machine.This().Warnings()...) // before goscope makes it busy
	c.lab, err = lab.New(lab.Options{AlignsCode: true})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, c.lab.Close()) }()

	var jobs []plan.Job
	err = r.Progress.While("building both revisions", func() (err error) {
		jobs, err = c.plan(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	set := store.NewSet(jobs)
	runner := measure.Runner{Lab: c.lab, Journal: store.Unsaved(set), Progress: r.Measuring}
	err = runner.Run(ctx)
	r.Measured()
	c.report.add(set)
	if err == nil {
		err = c.explain(ctx, folder)
	}
	return c.report, err
}

// plan returns a job for each benchmark that works on both sides, and names the others in the report.
func (c *comparer) plan(ctx context.Context) (jobs []plan.Job, err error) {
	c.base, err = c.lab.CheckOut(ctx, c.Base)
	if err != nil {
		return nil, err
	}
	c.report.Base.Commit = c.base.Commit
	news, err := c.lab.List(ctx, "", c.Bench, c.Packages)
	if err != nil {
		return nil, err
	}
	olds, err := c.lab.List(ctx, c.base.Dir, c.Bench, c.Packages)
	if err != nil {
		return nil, fmt.Errorf("at %s: %w", c.Base, err)
	}
	if len(olds)+len(news) == 0 {
		return nil, lab.NoBenchmark(c.Bench, c.Packages)
	}
	c.noteMissing(olds, news, FailsInBase, Gone)
	for _, w := range c.noteMissing(news, olds, FailsInTree, New) {
		jobs = append(jobs, c.job(ctx, w))
	}
	return jobs, ctx.Err()
}

// noteMissing names those of one side that fail there, or that the other lacks. It returns those that work on both.
func (c *comparer) noteMissing(side, other []lab.Listed, fails, alone Why) (both []overhead.Workload) {
	for _, one := range side {
		// One that fails takes with it all that are inside it.
		hides := func(o lab.Listed) bool {
			return o.Err != nil && o.Package == one.Package &&
				(o.Name == "" || strings.HasPrefix(one.Name+"/", o.Name+"/"))
		}
		switch {
		case one.Err != nil:
			c.report.leaveOut(one.Workload, fails, c.base.Original(one.Err.Error()))
		case slices.Contains(other, one):
			both = append(both, one.Workload)
		case !slices.ContainsFunc(other, hides):
			c.report.leaveOut(one.Workload, alone, "")
		}
	}
	return both
}

func (c *comparer) job(ctx context.Context, w overhead.Workload) plan.Job {
	const (
		// Short runs give many pairs, and what differs from one process to the next then averages out.
		longestLoad, fewestLoads = 250 * time.Millisecond, 50
		precision                = 0.005
	)
	comparison := overhead.Comparison{Workload: w, Base: c.base.Dir, Profilers: overhead.Profilers{Name: plan.None}}
	job := plan.Settings{Budget: c.Budget, Precision: precision}.Jobs(comparison)[0]
	job.Load, job.OneBudget = min(c.Budget/fewestLoads, longestLoad), true
	if c.mostlyWaits(ctx, job.Comparison) {
		job.Method = overhead.LongRuns
	}
	return job
}

// mostlyWaits finds the benchmarks that cannot take turns, since their waits would go on in the other's.
func (c *comparer) mostlyWaits(ctx context.Context, comparison overhead.Comparison) bool {
	const load, leastBusy = 100 * time.Millisecond, 1.0 / 3
	busyShare := func(of overhead.Comparison) float64 {
		pair, err := c.lab.Pair(ctx, of, load)
		if err != nil {
			return 1 // the measurement will meet the same error
		}
		share := func(r overhead.Run) float64 { return result.CPUPerOp(r) / result.WallPerOp(r) }
		return min(1, share(pair.Baseline), share(pair.Treated))
	}
	// On a busy machine, code that never waits gets little of the CPU too.
	share, computes := busyShare(comparison), overhead.Comparison{Workload: overhead.Workload{Name: "json"}}
	return share < leastBusy && share < leastBusy*busyShare(computes)
}

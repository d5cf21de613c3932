package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/gate"
	"github.com/goscope/goscope/internal/lab"
	"github.com/goscope/goscope/internal/lab/measure"
	"github.com/goscope/goscope/internal/lab/plan"
	"github.com/goscope/goscope/internal/lab/result"
	"github.com/goscope/goscope/internal/lab/store"
	"github.com/goscope/goscope/internal/render"
)

const overheadHelp = `Runs a workload with profilers on and off, and reports the change with its 95%
interval. Without flags, it makes 20 telling comparisons in about 5 minutes.
Results are saved as they come, so Ctrl-C loses nothing that has finished.

Examples:
  goscope overhead
  goscope overhead -workload json,chan -profilers cpu,trace,cpu+mem -concurrency 1,8 -budget 20s
  goscope overhead -bench BenchmarkCheckout -profilers cpu,trace -fail-above 5% ./shop
  goscope overhead -sweep duration
  goscope overhead -config jobs.yaml -shard 1/4 -o shard1.jsonl
  goscope overhead -html overhead.html -results shard1.jsonl shard2.jsonl`

// Categories of flags. Those of the first three make the plan.
const (
	overheadWhat   = "What to compare"
	overheadRates  = "Profilers"
	overheadHow    = "Method"
	overheadSaving = "Saved results"
	overheadOutput = "Output"
)

func (a *app) overheadCommand() *cli.Command {
	return &cli.Command{
		Name:  "overhead",
		Usage: "measure what each profiler costs",
		Metadata: flagValues{
			"workload": append(asStrings(lab.Workloads), "all"),
			"show":     append(asStrings(render.OverheadSections), "all"),
		},
		ArgsUsage:                 "[packages]",
		Description:               overheadHelp,
		DisableSliceFlagSeparator: true,
		Flags: append(rateFlags(overheadRates), []cli.Flag{
			&listFlag{Category: overheadWhat, Name: "workload",
				Usage: "run these `workloads`: " + strings.Join(lab.Workloads, ", ") + ", or all"},
			&cli.StringFlag{Category: overheadWhat, Name: "bench",
				Usage: "run the packages' benchmarks that match this `regexp`"},
			&listFlag{Category: overheadWhat, Name: "profilers",
				Usage: "compare each in this `list` with none: " + strings.Join(plan.ProfilerNames, ", ") +
					", a+b, all, none; heap is the same as mem"},
			&listFlag{Category: overheadWhat, Name: "concurrency",
				Usage: "run the workload on these `numbers` of goroutines, such as 1,8"},
			&listFlag{Category: overheadWhat, Name: "toolchain",
				Usage: "build with each of these Go `versions`, such as local,go1.25.0"},
			&cli.StringFlag{Category: overheadWhat, Name: "json-file",
				Usage: "give the json workload this `file` as its document"},
			&cli.StringFlag{Category: overheadWhat, Name: "dsn",
				Usage: "give the sql workload the PostgreSQL at this `URL`, not a throwaway one"},
			&cli.StringFlag{Category: overheadWhat, Name: "config",
				Usage: "run the jobs in this YAML `file`"},
			&listFlag{Category: overheadWhat, Name: "sweep",
				Usage: "show how cost grows in these `sweeps`: " + join(plan.Sweeps, ", ") + ", or all"},
			&listFlag{Category: overheadWhat, Name: "steps",
				Usage: "take the sweep through these `values`, such as 1s,4s,16s or 10,100,1000"},
			&cli.StringFlag{Category: overheadWhat, Name: "shard",
				Usage: "run only part `i/n` of the comparisons, such as 1/4"},

			&cli.DurationFlag{Category: overheadRates, Name: "period", DefaultText: "a third of -duration",
				Usage: "collect the profiles after this much `time` under load"},

			&cli.DurationFlag{Category: overheadHow, Name: "budget", Value: plan.DefaultBudget,
				Usage: "spend this `time` on each comparison, building aside, and again if GC pacing differs"},
			&cli.DurationFlag{Category: overheadHow, Name: "duration", DefaultText: "a share of -budget",
				Usage: "keep each process under load for this `time`"},
			&cli.IntFlag{Category: overheadHow, Name: "runs", DefaultText: "as many as fit -budget",
				Usage: "run `N` processes a side"},
			&cli.StringFlag{Category: overheadHow, Name: "precision", Value: "1%",
				Usage: "stop early once the interval is within this `percentage` either way; 0 never does"},
			&cli.StringFlag{Category: overheadHow, Name: "method", Value: "slices",
				Usage: "share the machine by this `method`: slices (take turns) or long (one after the other)"},
			&cli.StringFlag{Category: overheadHow, Name: "ballast",
				Usage: "add this `size` of live heap to both sides, such as 64MB"},
			&cli.StringFlag{Category: overheadHow, Name: "gc-off",
				Usage: "turn the GC off until a process has this `size`, such as 1GB"},
			&cli.BoolFlag{Category: overheadHow, Name: "perf",
				Usage: "also run both sides under Linux perf, and list the functions that differ"},

			&cli.StringFlag{Category: overheadSaving, Name: "o", DefaultText: "a new file in .goscope",
				Usage: "save the results in this new `file`"},
			&cli.StringFlag{Category: overheadSaving, Name: "resume",
				Usage: "continue the run that was saved in this `file`"},
			&cli.StringSliceFlag{Category: overheadSaving, Name: "results",
				Usage: "measure nothing, and analyse this `file` and any others given: saved results or CSV"},

			&cli.BoolFlag{Category: overheadOutput, Name: "json",
				Usage: "print the results as one JSON object"},
			&listFlag{Category: overheadOutput, Name: "show",
				Usage: "also show these `sections`: " + join(render.OverheadSections, ", ") + ", or all"},
			&cli.StringFlag{Category: overheadOutput, Name: "html",
				Usage: "write a page with plots to this `file`; here and in the other formats, - is standard output"},
			&cli.StringFlag{Category: overheadOutput, Name: "csv",
				Usage: "write a row for each process to this `file`"},
			&cli.StringFlag{Category: overheadOutput, Name: "summary-csv",
				Usage: "write a row for each comparison to this `file`"},
			&cli.StringFlag{Category: overheadOutput, Name: "benchfmt",
				Usage: "write the Go benchmark format to this `file`, for 'benchstat -col /profiling'"},
			&cli.StringFlag{Category: overheadOutput, Name: "fail-above",
				Usage: "exit with status 3 if an interval of wall time lies above this `percentage`, such as 5%"},
		}...),
		Action: a.overhead,
	}
}

func (a *app) overhead(ctx context.Context, cmd *cli.Command) (err error) {
	f := &flagReader{Command: cmd}
	f.refuseWith("results", append(planFlags(cmd), "dsn", "o", "resume")...)
	out, request := overheadOutputOf(f), overheadRequestOf(f)
	if f.err != nil {
		return f.err
	}
	var r *result.Report
	if cmd.IsSet("results") {
		r, err = a.savedOverhead(resultFiles(cmd), out)
	} else {
		r, err = a.measureOverhead(ctx, request, out)
	}
	if _, ok := errors.AsType[measure.UsageError](err); ok {
		return usageErrorf(cmd, "%v", err)
	} else if err != nil || !cmd.IsSet("fail-above") {
		return err
	}
	return gateExit(gate.Overhead(out.limit, r))
}

func (a *app) savedOverhead(names []string, out overheadOutputs) (*result.Report, error) {
	sets, err := store.ReadFiles(names, a.stdin)
	if err != nil {
		return nil, err
	}
	return a.writeOverhead(out, sets, 0)
}

func (a *app) measureOverhead(ctx context.Context, r measure.Request, out overheadOutputs) (*result.Report, error) {
	ctx, stop := untilStopped(ctx)
	defer stop()
	update, done := a.measuringProgress()
	set, runErr := measure.Run(ctx, r, a.warn, update)
	done()
	if set == nil {
		return nil, runErr
	}
	saved := plaintext.ShellPath(set.Name)
	report, err := a.writeOverhead(out, []*store.Set{set}, len(set.Warnings))
	if err != nil {
		err = fmt.Errorf("%w\nThe results are saved in %s", err, saved)
	} else if runErr == nil && r.Output == "" && r.Resume == "" {
		fmt.Fprintf(a.stderr, "\nSaved. For more: goscope overhead -show all -html overhead.html -results %s\n", saved)
	}
	return report, errors.Join(runErr, err)
}

func untilStopped(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

func (a *app) measuringProgress() (update func(measure.Progress), done func()) {
	status, width := a.stderr, terminalOf(a.stderr).Width
	if width == 0 || os.Getenv("TERM") == "dumb" {
		status = io.Discard
	}
	return render.OverheadProgress(status, width)
}

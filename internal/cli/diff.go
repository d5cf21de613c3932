package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/compare"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/gate"
	"github.com/goscope/goscope/internal/render"
	"github.com/goscope/goscope/internal/session"
)

func (a *app) diffCommand() *cli.Command {
	return &cli.Command{
		Name:                      "diff",
		Usage:                     "show what changed between two recordings, traces or profiles",
		Metadata:                  flagValues{"type": asStrings(profile.Types)},
		ArgsUsage:                 "<old> <new>",
		DisableSliceFlagSeparator: true,
		Description: `Whole runs are compared in totals, benchmarks per operation, and windows of a
live process per task or per second. Each input is a recording, a folder of
recordings, a zip or tar of either, or a single trace, profile or dump; one may be -,
for standard input. Several recordings of one program give a mean and a spread.

-fail-above exits with status 3 if a measure grew by more than a percentage:
  elapsed    the elapsed time of a whole run
  cpu        CPU time
  alloc      allocated bytes
  p99:TASK   a task's 99th percentile; p99 alone is every task that both have
It exits with status 1 if it cannot judge, as when a run died, or a time is over
its limit by less than the noise.

Examples:
  goscope diff before after
  goscope diff -per second old.pprof new.pprof
  goscope diff -type allocs -o diff.pprof before after
  goscope diff -markdown -fail-above cpu=10,p99:checkout=15 before after`,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "json", Usage: "print one JSON object"},
			&cli.BoolFlag{Name: "markdown", Usage: "print Markdown, for a pull request"},
			&cli.StringFlag{Name: "per", Usage: "compare on this `basis`: total, second, operation, task or task:NAME"},
			&cli.StringSliceFlag{Name: "fail-above",
				Usage: "exit with status 3 on growth above `MEASURE=PERCENT`; may be repeated"},
			&cli.StringFlag{Name: "o",
				Usage: "also write new minus old as a pprof `file`; - is standard output, in place of the report"},
			&cli.StringFlag{Name: "type",
				Usage: "list the functions of this `type` of profile alone, " +
					"and write it with -o (default for -o: cpu)"},
			&cli.IntFlag{Name: "top", Value: session.DefaultTop,
				Usage: "list `N` functions of each profile, tasks and regions"},
		},
		Action: a.diff,
	}
}

func (f *flagReader) diffQuery() compare.Query {
	f.refuse(f.NArg() != 2, "diff takes two inputs, the old and the new, and got %d", f.NArg())
	f.refuse(readsStdinTwice(f.Command), "only one input can be standard input")
	f.refuse(several(f.Bool("json"), f.Bool("markdown"), f.String("o") == "-"),
		"give only one of -json, -markdown and '-o -'")
	q := compare.Query{
		Top: f.count("top"), Type: choice(f, "type", profile.Types...), KeepProfiles: f.String("o") != "",
	}
	if task, ok := strings.CutPrefix(f.String("per"), "task:"); ok && task != "" {
		q.Per, q.Task = compare.PerTask, task
	} else {
		q.Per = choice(f, "per", compare.InTotal, compare.PerSecond, compare.PerTask, compare.PerOperation)
	}
	return q
}

func (f *flagReader) growthLimits() (all []gate.Limit) {
	for _, text := range f.StringSlice("fail-above") {
		limits, err := gate.ParseLimits(text)
		f.refuse(err != nil, "-fail-above: %v", err)
		all = append(all, limits...)
	}
	return all
}

func (a *app) diff(ctx context.Context, cmd *cli.Command) error {
	f := &flagReader{Command: cmd}
	q, limits, output := f.diffQuery(), f.growthLimits(), cmd.String("o")
	in, err := a.open(f, output, cmd.Args().Slice()...)
	if err != nil {
		return err
	}
	defer in.Close()
	d, warnings, err := compare.Sessions(ctx, in[0], in[1], q)
	a.warnAll(warnings)
	if err == nil && output != "" {
		err = a.writeOutput(output, d.WritePprof)
	}
	if err != nil {
		return err
	}
	judged := gate.Judge(d, limits)
	switch {
	case cmd.Bool("json"):
		err = render.JSON(a.stdout, judged)
	case cmd.Bool("markdown"):
		err = render.DiffMarkdown(a.stdout, judged, q.Top)
	case output != "-":
		err = render.DiffText(a.stdout, judged, terminalOf(a.stdout), q.Top)
	}
	var results []gate.Result
	for _, check := range judged.Gates {
		results = append(results, gate.Result{Outcome: check.Outcome, Message: render.DescribeCheck(check)})
	}
	return cmp.Or(err, gateExit(results...))
}

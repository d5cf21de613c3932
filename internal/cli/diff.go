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
		ArgsUsage:                 "<old> <new>",
		DisableSliceFlagSeparator: true,
		Description: `Whole runs are compared in totals, and windows of a live process per task or per
second. Each input is a recording, a folder of recordings, a zip of either, or a
single trace, profile or dump; one may be -, for standard input.

-fail-above exits with status 3 if a measure grew by more than a percentage:
  elapsed    the elapsed time of a whole run
  cpu        CPU time
  alloc      allocated bytes
  p99:TASK   a task's 99th percentile; p99 alone is every task that both have
It exits with status 1 if it cannot judge, as when a run died.

Examples:
  goscope diff before after
  goscope diff -per second old.pprof new.pprof
  goscope diff -type allocs -o diff.pprof before after
  goscope diff -markdown -fail-above cpu=10,p99:checkout=15 before after`,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "json", Usage: "print one JSON object"},
			&cli.BoolFlag{Name: "markdown", Usage: "print Markdown, for a pull request"},
			&cli.StringFlag{Name: "per", Usage: "compare on this `basis`: total, second, task or task:NAME"},
			&cli.StringSliceFlag{Name: "fail-above", Usage: "exit with status 3 on growth above `MEASURE=PERCENT`; may be repeated"},
			&cli.StringFlag{Name: "o", Usage: "also write new minus old as a pprof `file`; - is standard output, in place of the report"},
			&cli.StringFlag{Name: "type", Usage: "list the functions of this `type` of profile alone, and write it with -o (default for -o: cpu)"},
			&cli.IntFlag{Name: "top", Value: session.DefaultTop, Usage: "list `N` functions of each profile, tasks and regions"},
		},
		Action: a.diff,
	}
}

func diffQueryOf(cmd *cli.Command) (q compare.Query, err error) {
	switch {
	case cmd.NArg() != 2:
		return q, usageErrorf(cmd, "diff takes two inputs, the old and the new, and got %d", cmd.NArg())
	case readsStdinTwice(cmd):
		return q, usageErrorf(cmd, "only one input can be standard input")
	case several(cmd.Bool("json"), cmd.Bool("markdown"), cmd.String("o") == "-"):
		return q, usageErrorf(cmd, "give only one of -json, -markdown and '-o -'")
	}
	q = compare.Query{Top: cmd.Int("top"), KeepProfiles: cmd.String("o") != ""}
	var perErr, typeErr error
	if task, ok := strings.CutPrefix(cmd.String("per"), "task:"); ok && task != "" {
		q.Per, q.Task = compare.PerTask, task
	} else if cmd.IsSet("per") {
		q.Per, perErr = choice(cmd, "per", compare.InTotal, compare.PerSecond, compare.PerTask)
	}
	if cmd.IsSet("type") {
		q.Type, typeErr = choice(cmd, "type", profile.Types...)
	}
	return q, cmp.Or(checkTop(cmd), perErr, typeErr)
}

func growthLimitsOf(cmd *cli.Command) (all []gate.Limit, err error) {
	for _, text := range cmd.StringSlice("fail-above") {
		limits, err := gate.ParseLimits(text)
		if err != nil {
			return nil, usageErrorf(cmd, "-fail-above: %v", err)
		}
		all = append(all, limits...)
	}
	return all, nil
}

func (a *app) diff(ctx context.Context, cmd *cli.Command) error {
	q, err := diffQueryOf(cmd)
	limits, limitsErr := growthLimitsOf(cmd)
	if err := cmp.Or(err, limitsErr); err != nil {
		return err
	}
	output := cmd.String("o")
	in, err := a.open(output, cmd.Args().Slice()...)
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

package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/compare"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/gate"
	"github.com/goscope/goscope/internal/report"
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
			&cli.IntFlag{Name: "top", Value: defaultTop, Usage: "list `N` functions of each profile, tasks and regions"},
		},
		Action: a.diff,
	}
}

// diffRequest is the command line of 'goscope diff'.
type diffRequest struct {
	inputs [2]string
	opts   compare.Options
	limits []gate.Limit
	typ    profile.Type // "" for the usual ones
	output string
}

func diffRequestOf(cmd *cli.Command) (r diffRequest, err error) {
	r.inputs, r.output, r.opts.Top = [2]string{cmd.Args().Get(0), cmd.Args().Get(1)}, cmd.String("o"), cmd.Int("top")
	switch {
	case cmd.NArg() != 2:
		return r, usageErrorf(cmd, "diff takes two inputs, the old and the new, and got %d", cmd.NArg())
	case r.inputs == [2]string{recording.Stdin, recording.Stdin}:
		return r, usageErrorf(cmd, "only one input can be standard input")
	case r.opts.Top < 1:
		return r, usageErrorf(cmd, "-top must be at least 1")
	case cmd.Bool("json") && cmd.Bool("markdown"), r.output == "-" && (cmd.Bool("json") || cmd.Bool("markdown")):
		return r, usageErrorf(cmd, "give only one of -json, -markdown and '-o -'")
	}
	if task, ok := strings.CutPrefix(cmd.String("per"), "task:"); ok && task != "" {
		r.opts.Per, r.opts.Task = compare.PerTask, task
	} else if cmd.IsSet("per") {
		r.opts.Per, err = choice(cmd, "per", compare.InTotal, compare.PerSecond, compare.PerTask)
		if err != nil {
			return r, err
		}
	}
	for _, text := range cmd.StringSlice("fail-above") {
		limits, err := gate.ParseLimits(text)
		if err != nil {
			return r, usageErrorf(cmd, "-fail-above: %v", err)
		}
		r.limits = append(r.limits, limits...)
	}
	if cmd.IsSet("type") {
		r.typ, err = choice(cmd, "type", profile.Types...)
	}
	return r, err
}

func (a *app) diff(ctx context.Context, cmd *cli.Command) error {
	r, err := diffRequestOf(cmd)
	if err != nil {
		return err
	}
	if err := a.checkOutput(r.output, r.inputs[:]...); err != nil {
		return err
	}
	d := &differ{app: a, diffRequest: r, warnings: []string{}}
	if err := d.compareInputs(ctx); err != nil {
		return err
	}
	result := &report.Diff{Schema: report.Schema, Warnings: d.warnings, Comparison: d.comparisons[0]}
	if d.many {
		result.Comparison, result.Recordings = nil, d.comparisons
	}
	result.Gates = []gate.Check{}
	for _, limit := range r.limits {
		result.Gates = append(result.Gates, gate.Growth(limit, d.comparisons, d.lost)...)
	}
	if r.output != "" {
		if err := a.writeOutput(r.output, d.writePprof); err != nil {
			return err
		}
	}
	switch {
	case cmd.Bool("json"):
		err = result.WriteJSON(a.stdout)
	case cmd.Bool("markdown"):
		err = result.WriteMarkdown(a.stdout, r.opts.Top)
	case r.output != "-":
		err = result.WriteText(a.stdout, terminalOf(a.stdout), r.opts.Top)
	}
	var results []gate.Result
	for _, check := range result.Gates {
		results = append(results, gate.Result{Outcome: check.Outcome, Message: report.DescribeCheck(check)})
	}
	return cmp.Or(err, gateExit(results...))
}

func (d *differ) writePprof(w io.Writer) error {
	var before, after []profile.Scaled
	first := d.comparisons[0]
	for _, c := range d.comparisons {
		was, is, err := c.Difference(cmp.Or(d.typ, d.loneType, profile.CPU))
		if err != nil {
			return err
		}
		if c.Basis.Per != first.Basis.Per {
			return errors.New("the recordings are compared on different bases, which one profile cannot hold\nChoose one with -per")
		}
		before, after = append(before, was), append(after, is)
	}
	return profile.WriteDifference(w, before, after, "goscope diff: new minus old, "+first.Basis.String())
}

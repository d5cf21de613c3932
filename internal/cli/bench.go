package cli

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/gate"
	"github.com/goscope/goscope/internal/lab/bench"
	"github.com/goscope/goscope/internal/render"
)

func (a *app) benchCommand() *cli.Command {
	return &cli.Command{
		Name:      "bench",
		Usage:     "show whether a change made benchmarks faster or slower, and why",
		UsageText: "goscope bench -base REV [flags] [packages]",
		Description: `Builds the packages' benchmarks in the working tree and at a git revision, and
runs the two in turns, so that a noisy machine slows both alike. Those that
changed are then recorded, to name the functions. Your tree is left as it is.

Examples:
  goscope bench -base HEAD ./shop
  goscope bench -base main -bench Insert -budget 30s ./...
  goscope bench -base main -markdown -fail-above 5% ./shop`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "base", Usage: "compare with the git revision `REV`, such as HEAD or main"},
			&cli.StringFlag{Name: "bench", Value: ".", Usage: "run the benchmarks that match this `regexp`"},
			&cli.DurationFlag{Name: "budget", Value: bench.DefaultBudget,
				Usage: "time each benchmark for at most `D`, building and recording aside"},
			&cli.StringFlag{Name: "fail-above",
				Usage: "exit with status 3 if an interval of wall time lies above this `percentage`, such as 5%"},
			&cli.BoolFlag{Name: "json", Usage: "print one JSON object"},
			&cli.BoolFlag{Name: "markdown", Usage: "print Markdown, for a pull request"},
			&cli.StringFlag{Name: "benchfmt",
				Usage: "write the Go benchmark format to this `file`, for 'benchstat -col revision'; " +
					"- is standard output"},
			folderFlag(),
		},
		Action: a.bench,
	}
}

func (f *flagReader) benchRequest() bench.Request {
	f.refuse(!f.IsSet("base"), "bench needs the revision to compare with, as in -base HEAD")
	for part := range strings.SplitSeq(f.String("bench"), "/") {
		_, err := regexp.Compile(part)
		f.refuse(err != nil, "-bench: %v", err)
	}
	file := f.text("benchfmt")
	f.refuse(several(f.Bool("json"), f.Bool("markdown"), file == "-"),
		"give only one of -json, -markdown and '-benchfmt -'")
	f.refuse(file != "" && (isFolder(file) || !isFolder(filepath.Dir(file))),
		"-benchfmt %q must name a file in a folder that exists", file)
	return bench.Request{
		Base: f.text("base"), Bench: f.text("bench"), Packages: f.Args().Slice(), Dir: f.text("o"),
		Budget: cmp.Or(f.duration("budget"), bench.DefaultBudget),
	}
}

func (a *app) bench(ctx context.Context, cmd *cli.Command) error {
	f := &flagReader{Command: cmd}
	request, limit := f.benchRequest(), f.percent("fail-above")
	if f.err != nil {
		return f.err
	}
	ctx, stop := untilStopped(ctx)
	defer stop()
	request.Progress = a.progress
	request.Measuring, request.Measured = a.measuringProgress()
	report, err := bench.Run(ctx, request)
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	if report == nil {
		return err
	}
	var gates []gate.Result
	if cmd.IsSet("fail-above") {
		gates = append(gates, gate.Bench(limit, report))
	}
	if err := cmp.Or(a.writeBench(cmd, report, gates), err); err != nil {
		return err
	}
	if len(gates) == 0 && len(report.Failures()) > 0 {
		return errors.New("not every benchmark could be compared")
	}
	return gateExit(gates...)
}

func (a *app) writeBench(cmd *cli.Command, report *bench.Report, gates []gate.Result) (err error) {
	b, file := render.Bench{Report: report}, cmd.String("benchfmt")
	isText := !cmd.Bool("json") && !cmd.Bool("markdown") && file != "-"
	for _, warning := range report.Warnings {
		isListed := slices.ContainsFunc(report.LeftOut, func(o bench.Omission) bool { return o.String() == warning })
		if !isText || !isListed {
			a.warn(warning)
		}
	}
	switch {
	case cmd.Bool("json"):
		err = render.JSON(a.stdout, report)
	case cmd.Bool("markdown"):
		err = b.WriteMarkdown(a.stdout, gates...)
	case isText:
		err = b.WriteText(a.stdout, terminalOf(a.stdout))
	}
	if err != nil || file == "" {
		return err
	}
	return a.writeOutputAs(0o666, file, b.WriteBenchmarks)
}

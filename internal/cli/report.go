package cli

import (
	"context"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/analysis/compiler"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/gate"
	"github.com/goscope/goscope/internal/report"
	"github.com/goscope/goscope/internal/verdict"
	"github.com/goscope/goscope/internal/viewer"
)

const (
	defaultTop  = 5
	defaultSort = "running"
)

var (
	defaultMMU = []string{analysis.MMUPauses, analysis.MMUBackground, analysis.MMUAssist}
	sortOrders = map[string]trace.StateSet{
		"running":  trace.StatesWhere(trace.State.Executing),
		"sched":    1 << trace.Runnable,
		"syscall":  trace.StatesWhere(trace.State.InSyscall),
		"blocked":  trace.StatesWhere(trace.State.Blocked),
		"lifetime": ^trace.StateSet(0),
	}
)

func (a *app) reportCommand() *cli.Command {
	return &cli.Command{
		Name:      "report",
		Usage:     "show where the time went, and why",
		ArgsUsage: "[input]",
		Description: inputHelp + `

Examples:
  goscope report
  goscope report -show gc -from 2s -to 3s trace.out
  goscope report -group worker -sort sched -top 20
  goscope report -task-id 42
  goscope report -trace-id 4bf92f3577b34da6a3ce929d0e0e4736 frontend stock
  goscope report -fail-on goroutine-leak,lock-contention
  goscope report -show memory,contention
  goscope report panic.log
  goscope report -html ticket.html
  goscope report -json trace.out.gz`,
		Flags: append([]cli.Flag{
			&cli.BoolFlag{Name: "json", Usage: "print the whole report as one JSON object"},
			&cli.StringFlag{Name: "html", Usage: "write a page that needs no server to `FILE`, instead of the text; - is standard output"},
			&listFlag{Name: "show", Usage: "show these `sections` in full: " + join(report.Sections, ", ") + ", or all"},
			&cli.IntFlag{Name: "top", Value: defaultTop, Usage: "list `N` of each thing: goroutines, slow tasks, log messages, functions, sites and stacks"},
			&cli.StringFlag{Name: "sort", Value: defaultSort, Usage: "rank groups and goroutines by this `time`: running, sched, syscall, blocked or lifetime"},
			&cli.Uint64Flag{Name: "goroutine", Usage: "only the goroutine with this `id`", HideDefault: true},
			&cli.Uint64Flag{Name: "task-id", Usage: "show the critical path of the task with this `id`", HideDefault: true},
			&cli.StringFlag{Name: "trace-id", Usage: "follow the request with this distributed trace `id` through any number of inputs"},
			&listFlag{Name: "fail-on", Usage: "exit with status 3 on a finding with one of these `ids`, or any: " + join(verdict.IDs(), ", ")},
			&listFlag{Name: "mmu", Value: join(defaultMMU, ","), Usage: "count these `costs` in the minimum mutator utilization: stw, background, assist, sweep"},
		}, selectionFlags()...),
		Action: a.report,
	}
}

func (a *app) report(ctx context.Context, cmd *cli.Command) error {
	if cmd.IsSet("trace-id") {
		return a.reportRequest(ctx, cmd)
	}
	order, err := choice(cmd, "sort", slices.Sorted(maps.Keys(sortOrders))...)
	if err != nil {
		return err
	}
	mmu, err := choices(cmd, "mmu", slices.Concat(defaultMMU, []string{analysis.MMUSweep})...)
	if err != nil {
		return err
	}
	text, err := textOptionsOf(cmd)
	if err != nil {
		return err
	}
	gated, err := gatedFindings(cmd)
	if err != nil {
		return err
	}
	s, err := selectionOf(cmd)
	if err != nil {
		return err
	}
	if cmd.IsSet("html") {
		return a.reportHTML(ctx, cmd, s.input)
	}
	r, err := a.summarize(ctx, s, compileTime(cmd, text.Show), analysis.Options{
		Window: s.window, Filter: s.filter, Goroutine: cmd.Uint64("goroutine"), Task: trace.TaskID(cmd.Uint64("task-id")),
		Top: cmd.Int("top"), RankBy: sortOrders[order], MMU: mmu,
	})
	if err != nil {
		return err
	}
	if cmd.Bool("json") {
		err = r.WriteJSON(a.stdout)
	} else {
		text.Terminal, text.Input = terminalOf(a.stdout), shellWord(cmd.Args().First())
		err = r.WriteText(a.stdout, text)
	}
	if err != nil || gated == nil {
		return err
	}
	return gateExit(gate.Findings(gated, evidenceOf(r, s.input)))
}

// compileTime is how long a report may wait for the compiler's notes, by how much it shows of them.
func compileTime(cmd *cli.Command, shown []report.Section) time.Duration {
	switch {
	case cmd.Bool("no-compiler"):
		return 0
	case cmd.Bool("json") || slices.Contains(shown, report.Memory) || slices.Contains(shown, report.CPU):
		return compiler.Patience
	case len(shown) == 0:
		return 3 * time.Second
	}
	return 0
}

func (a *app) reportHTML(ctx context.Context, cmd *cli.Command, input string) error {
	if others := slices.DeleteFunc(cmd.LocalFlagNames(), func(name string) bool { return name == "html" || name == "no-compiler" }); len(others) > 0 {
		return usageErrorf(cmd, "-html writes the whole report, and does not go with -%s", others[0])
	}
	if err := a.checkOutput(cmd.String("html"), input); err != nil {
		return err
	}
	return a.withViewer(ctx, viewed{inputs: []string{input}}, func(v *viewer.Server) error {
		return a.writeOutput(cmd.String("html"), func(w io.Writer) error { return v.WriteHTML(ctx, w) })
	})
}

func textOptionsOf(cmd *cli.Command) (opts report.TextOptions, err error) {
	if cmd.IsSet("show") {
		opts.Show, err = choices(cmd, "show", slices.Concat(report.Sections, []report.Section{"all"})...)
		if slices.Contains(opts.Show, "all") {
			opts.Show = slices.Clone(report.Sections)
		}
	}
	// Asking for one thing is asking to see it.
	for flag, section := range map[string]report.Section{
		"group": report.Goroutines, "goroutine": report.Goroutines, "task": report.Tasks, "region": report.Regions, "mmu": report.GC,
		"task-id": report.Path,
	} {
		if cmd.IsSet(flag) {
			opts.Show = append(opts.Show, section)
		}
	}
	opts.Top = cmd.Int("top")
	opts.Runtime = cmd.Bool("runtime") || cmd.IsSet("group") || cmd.IsSet("goroutine")
	return opts, err
}

// printReport writes the overview of a recording that has just been made.
func (a *app) printReport(ctx context.Context, w io.Writer, input string) error {
	r, err := a.summarize(ctx, selection{input: input}, 0, defaultAnalysis())
	if err != nil {
		return err
	}
	return r.WriteText(w, report.TextOptions{Terminal: terminalOf(w), Input: shellWord(input), Top: defaultTop})
}

func defaultAnalysis() analysis.Options {
	return analysis.Options{Top: defaultTop, RankBy: sortOrders[defaultSort], MMU: defaultMMU}
}

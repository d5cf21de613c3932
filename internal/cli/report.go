package cli

import (
	"context"
	"io"
	"maps"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/recording"
	"github.com/goscope/goscope/internal/report"
	"github.com/goscope/goscope/internal/trace"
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
		Usage:     "show where the time went",
		ArgsUsage: "[input]",
		Description: inputHelp + `

Examples:
  goscope report
  goscope report -show gc -from 2s -to 3s trace.out
  goscope report -group worker -sort sched -top 20
  goscope report -json trace.out.gz`,
		Flags: append([]cli.Flag{
			&cli.BoolFlag{Name: "json", Usage: "print the whole report as one JSON object"},
			&cli.StringFlag{Name: "show", Usage: "show these `sections` in full: " + join(report.Sections, ", ") + ", or all"},
			&cli.IntFlag{Name: "top", Value: defaultTop, Usage: "list `N` goroutines per group, slowest tasks and regions, and log messages"},
			&cli.StringFlag{Name: "sort", Value: defaultSort, Usage: "rank groups and goroutines by this `time`: running, sched, syscall, blocked or lifetime"},
			&cli.Uint64Flag{Name: "goroutine", Usage: "only the goroutine with this `id`", HideDefault: true},
			&cli.StringFlag{Name: "mmu", Value: join(defaultMMU, ","), Usage: "count these `costs` in the minimum mutator utilization: stw, background, assist, sweep"},
		}, selectionFlags()...),
		Action: a.report,
	}
}

func (a *app) report(ctx context.Context, cmd *cli.Command) error {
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
	s, err := selectionOf(cmd)
	if err != nil {
		return err
	}
	r, err := a.summarize(ctx, s.input, analysis.Options{
		Window: s.window, Filter: s.filter, Goroutine: cmd.Uint64("goroutine"), Top: cmd.Int("top"), RankBy: sortOrders[order], MMU: mmu,
	})
	if err != nil {
		return err
	}
	if cmd.Bool("json") {
		return r.WriteJSON(a.stdout)
	}
	text.Terminal, text.Input = terminalOf(a.stdout), shellWord(cmd.Args().First())
	return r.WriteText(a.stdout, text)
}

func textOptionsOf(cmd *cli.Command) (opts report.TextOptions, err error) {
	if cmd.IsSet("show") {
		if opts.Show, err = choices(cmd, "show", slices.Concat(report.Sections, []report.Section{"all"})...); slices.Contains(opts.Show, "all") {
			opts.Show = slices.Clone(report.Sections)
		}
	}
	// Asking for one thing is asking to see it.
	for flag, section := range map[string]report.Section{
		"group": report.Goroutines, "goroutine": report.Goroutines, "task": report.Tasks, "region": report.Regions, "mmu": report.GC,
	} {
		if cmd.IsSet(flag) {
			opts.Show = append(opts.Show, section)
		}
	}
	opts.Runtime = cmd.Bool("runtime") || cmd.IsSet("group") || cmd.IsSet("goroutine")
	return opts, err
}

// printReport writes the overview of a recording that has just been made.
func (a *app) printReport(ctx context.Context, w io.Writer, input string) error {
	r, err := a.summarize(ctx, input, analysis.Options{Top: defaultTop, RankBy: sortOrders[defaultSort], MMU: defaultMMU})
	if err != nil {
		return err
	}
	return r.WriteText(w, report.TextOptions{Terminal: terminalOf(w), Input: shellWord(input)})
}

func (a *app) summarize(ctx context.Context, input string, opts analysis.Options) (*report.Report, error) {
	var reports []*report.Report
	many, warnings, err := a.eachTrace(input, func(r *recording.Recording, src trace.Source, read trace.Options) ([]string, error) {
		opts.Read = read
		summary, err := analysis.Summarize(ctx, src, opts)
		if err != nil {
			return nil, err
		}
		about := &report.Recording{Path: r.Name}
		if m := r.Manifest; m != nil {
			about.Service, about.GoVersion, about.CPUTime = m.Service, m.GoVersion, m.CPUTime
		}
		own := append(append([]string{}, r.Warnings...), summary.Warnings...)
		reports = append(reports, &report.Report{Schema: report.Schema, Warnings: own, Recording: about, Summary: summary})
		return summary.Warnings, nil
	})
	switch {
	case err != nil:
		return nil, err
	case many:
		return &report.Report{Schema: report.Schema, Warnings: append([]string{}, warnings...), Recordings: reports}, nil
	}
	return reports[0], nil
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/digest"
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
  goscope report -show memory,contention
  goscope report panic.log
  goscope report -json trace.out.gz`,
		Flags: append([]cli.Flag{
			&cli.BoolFlag{Name: "json", Usage: "print the whole report as one JSON object"},
			&cli.StringFlag{Name: "show", Usage: "show these `sections` in full: " + join(report.Sections, ", ") + ", or all"},
			&cli.IntFlag{Name: "top", Value: defaultTop, Usage: "list `N` of each thing: goroutines, slow tasks, log messages, functions, sites and stacks"},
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
	r, err := a.summarize(ctx, s, !cmd.Bool("no-compiler"), analysis.Options{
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
	opts.Top = cmd.Int("top")
	opts.Runtime = cmd.Bool("runtime") || cmd.IsSet("group") || cmd.IsSet("goroutine")
	return opts, err
}

// printReport writes the overview of a recording that has just been made.
func (a *app) printReport(ctx context.Context, w io.Writer, input string) error {
	r, err := a.summarize(ctx, selection{input: input}, false, analysis.Options{Top: defaultTop, RankBy: sortOrders[defaultSort], MMU: defaultMMU})
	if err != nil {
		return err
	}
	return r.WriteText(w, report.TextOptions{Terminal: terminalOf(w), Input: shellWord(input), Top: defaultTop})
}

func (a *app) summarize(ctx context.Context, s selection, compile bool, opts analysis.Options) (*report.Report, error) {
	var reports []*report.Report
	many, warnings, err := a.eachRecording(s.input, func(r *recording.Recording) ([]string, error) {
		one, found, err := a.reportOn(ctx, r, s, compile, opts)
		if err == nil {
			one.Warnings = append(append([]string{}, r.Warnings...), found...)
			reports = append(reports, one)
		}
		return found, err
	})
	switch {
	case err != nil:
		return nil, err
	case many:
		return &report.Report{Schema: report.Schema, Warnings: append([]string{}, warnings...), Recordings: reports}, nil
	}
	return reports[0], nil
}

// reportOn fails only if no file of the recording can be read, or the trace is needed and cannot.
func (a *app) reportOn(ctx context.Context, r *recording.Recording, s selection, compile bool, opts analysis.Options) (*report.Report, []string, error) {
	one := &report.Report{Schema: report.Schema, Recording: &report.Recording{Path: r.Name}}
	if m := r.Manifest; m != nil {
		one.Recording = &report.Recording{Path: r.Name, Service: m.Service, GoVersion: m.GoVersion, Trigger: m.Trigger, CPUTime: m.CPUTime}
	}
	var warnings []string
	var failures []error
	if needed := s.needsTrace() || opts.Goroutine != 0; needed || r.HasTrace() {
		var err error
		one.Summary, err = readTrace(a, r, func(src trace.Source, read trace.Options) (*analysis.Summary, error) {
			opts.Read = read
			return analysis.Summarize(ctx, src, opts)
		})
		switch {
		case err == nil:
			warnings = one.Summary.Warnings
		case needed || ctx.Err() != nil:
			return nil, nil, err
		default:
			failures = append(failures, err)
		}
	}
	windowed := s.window != (analysis.Window{})
	one.Digest = digest.Of(ctx, r, one.Summary, digest.Options{Top: opts.Top, Compile: compile, TraceOnly: windowed})
	if one.Summary == nil && one.Empty() {
		return nil, nil, append(append(failures, one.Failures...), errNothingRecorded)[0]
	}
	if len(failures) > 0 {
		failures[0] = fmt.Errorf("%s: %w", recording.TraceFile, failures[0])
	}
	for _, failure := range append(failures, one.Failures...) {
		warnings = append(warnings, "left out "+causeOf(failure))
	}
	if windowed && r.HasMoreThanTrace() {
		warnings = append(warnings, "profiles and metrics are left out, since -from and -to cannot cut them")
	}
	return one, append(warnings, one.Digest.Warnings...), nil
}

var errNothingRecorded = errors.New("the recording has no " + recording.TraceFile + ", and no profile or metrics\nRecord the program again")

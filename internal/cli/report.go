package cli

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/analysis/compiler"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/gate"
	"github.com/goscope/goscope/internal/render"
	"github.com/goscope/goscope/internal/session"
	"github.com/goscope/goscope/internal/verdict"
	"github.com/goscope/goscope/internal/viewer"
)

var sortOrders = map[string]trace.StateSet{
	"running":  trace.StatesWhere(trace.State.Executing),
	"sched":    1 << trace.Runnable,
	"syscall":  trace.StatesWhere(trace.State.InSyscall),
	"blocked":  trace.StatesWhere(trace.State.Blocked),
	"lifetime": ^trace.StateSet(0),
}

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
			&listFlag{Name: "show", Usage: "show these `sections` in full: " + join(render.Sections, ", ") + ", or all"},
			&cli.IntFlag{Name: "top", Value: session.DefaultTop, Usage: "list `N` of each thing: goroutines, slow tasks, log messages, functions, sites and stacks"},
			&cli.StringFlag{Name: "sort", Value: "running", Usage: "rank groups and goroutines by this `time`: running, sched, syscall, blocked or lifetime"},
			&cli.Uint64Flag{Name: "goroutine", Usage: "only the goroutine with this `id`", HideDefault: true},
			&cli.Uint64Flag{Name: "task-id", Usage: "show the critical path of the task with this `id`", HideDefault: true},
			&cli.StringFlag{Name: "trace-id", Usage: "follow the request with this distributed trace `id` through any number of inputs"},
			&listFlag{Name: "fail-on", Usage: "exit with status 3 on a finding with one of these `ids`, or any: " + join(verdict.IDs(), ", ")},
			&listFlag{Name: "mmu", Value: join(session.DefaultReport().MMU, ","), Usage: "count these `costs` in the minimum mutator utilization: stw, background, assist, sweep"},
			&cli.BoolFlag{Name: "compiler", Usage: "wait up to a minute for the compiler's notes on escapes and inlining"},
		}, selectionFlags()...),
		Action: a.report,
	}
}

func (a *app) report(ctx context.Context, cmd *cli.Command) error {
	if cmd.IsSet("trace-id") {
		return a.reportRequest(ctx, cmd)
	}
	r, err := reportFlagsOf(cmd)
	if err != nil {
		return err
	}
	if cmd.IsSet("html") {
		return a.reportHTML(ctx, cmd)
	}
	in, err := a.open("", cmd.Args().Slice()...)
	if err != nil {
		return err
	}
	defer in.Close()
	report, warnings, err := in[0].Report(ctx, r.query)
	a.warnAll(warnings)
	switch {
	case err != nil:
	case cmd.Bool("json"):
		err = render.JSON(a.stdout, report)
	default:
		err = render.Report(a.stdout, report, a.textOptions(cmd, r.show))
	}
	if err != nil || len(r.failOn) == 0 {
		return err
	}
	return gateExit(gate.Findings(r.failOn, in[0].Name, report))
}

// reportFlags are the checked flags of 'goscope report'.
type reportFlags struct {
	query  session.ReportQuery
	show   []render.Section
	failOn []verdict.ID
}

// Asking for one thing is asking to see it.
var shownBy = map[string]render.Section{
	"group": render.Goroutines, "goroutine": render.Goroutines, "task": render.Tasks, "region": render.Regions,
	"mmu": render.GC, "task-id": render.Path,
}

func reportFlagsOf(cmd *cli.Command) (r reportFlags, err error) {
	if cmd.Bool("compiler") && cmd.Bool("no-compiler") {
		return r, usageErrorf(cmd, "give only one of -compiler and -no-compiler")
	}
	order, sortErr := choice(cmd, "sort", slices.Sorted(maps.Keys(sortOrders))...)
	mmu, mmuErr := choices(cmd, "mmu", session.MMUCosts...)
	var showErr, failErr error
	if cmd.IsSet("show") {
		r.show, showErr = choices(cmd, "show", slices.Concat(render.Sections, []render.Section{"all"})...)
	}
	for flag, section := range shownBy {
		if cmd.IsSet(flag) {
			r.show = append(r.show, section)
		}
	}
	if cmd.IsSet("fail-on") {
		r.failOn, failErr = choices(cmd, "fail-on", append(verdict.IDs(), gate.AnyFinding)...)
	}
	selection, err := selectionOf(cmd)
	r.query = session.ReportQuery{
		Selection: selection, Goroutine: cmd.Uint64("goroutine"), Task: trace.TaskID(cmd.Uint64("task-id")),
		Top: cmd.Int("top"), RankBy: sortOrders[order], MMU: mmu, NotesWithin: notesWithin(cmd, r.show),
	}
	if slices.Contains(r.show, "all") {
		r.show = slices.Clone(render.Sections)
	}
	return r, cmp.Or(sortErr, mmuErr, showErr, failErr, err)
}

// notesWithin waits long for the compiler only if its notes were asked for, and not at all if none would show.
func notesWithin(cmd *cli.Command, named []render.Section) time.Duration {
	namesNotes := slices.Contains(named, render.Memory) || slices.Contains(named, render.CPU)
	showsNotes := namesNotes || cmd.Bool("json") || len(named) == 0 || slices.Contains(named, "all")
	switch {
	case cmd.Bool("no-compiler") || !showsNotes:
		return 0
	case cmd.Bool("compiler") || namesNotes:
		return compiler.Asked
	}
	return compiler.Unasked
}

func (a *app) textOptions(cmd *cli.Command, show []render.Section) render.TextOptions {
	return render.TextOptions{
		Terminal: terminalOf(a.stdout), Inputs: cmd.Args().Slice(), Show: show, Top: cmd.Int("top"),
		Runtime: cmd.Bool("runtime") || cmd.IsSet("group") || cmd.IsSet("goroutine"),
	}
}

// allowOnly refuses every other flag, and says why.
func allowOnly(cmd *cli.Command, why string, allowed ...string) error {
	for _, name := range cmd.LocalFlagNames() {
		if !slices.Contains(allowed, name) {
			return usageErrorf(cmd, "%s, and does not go with -%s", why, name)
		}
	}
	return nil
}

func (a *app) reportHTML(ctx context.Context, cmd *cli.Command) error {
	if err := allowOnly(cmd, "-html writes the whole report", "html", "no-compiler"); err != nil {
		return err
	}
	in, err := a.open(cmd.String("html"), cmd.Args().Slice()...)
	if err != nil {
		return err
	}
	defer in.Close()
	v, err := viewer.New(ctx, in.Recordings())
	if err != nil {
		return err
	}
	defer v.Close()
	return a.writeOutput(cmd.String("html"), func(w io.Writer) error { return v.WriteHTML(ctx, w) })
}

func (a *app) reportRequest(ctx context.Context, cmd *cli.Command) error {
	flagsErr := allowOnly(cmd, "-trace-id reports on one request", "trace-id", "json", "top", "no-compiler")
	id, inputs, err := requestOf(cmd)
	if err := cmp.Or(flagsErr, checkTop(cmd), err); err != nil {
		return err
	}
	in, err := a.open("", inputs...)
	if err != nil {
		return err
	}
	defer in.Close()
	report, err := session.Request(ctx, in.Recordings(), id, cmd.Int("top"))
	if err != nil {
		return err
	}
	a.warnAll(report.Warnings)
	if cmd.Bool("json") {
		return render.JSON(a.stdout, report)
	}
	return render.Request(a.stdout, report, a.textOptions(cmd, nil))
}

// printReport writes the overview of a recording that has just been made.
func (a *app) printReport(ctx context.Context, w io.Writer, input string) error {
	s, err := session.Open(input, a.stdin, a.progress)
	if err != nil {
		return err
	}
	defer s.Close()
	report, warnings, err := s.Report(ctx, session.DefaultReport())
	a.warnAll(warnings)
	if err != nil {
		return err
	}
	opts := render.TextOptions{Terminal: terminalOf(w), Inputs: []string{input}, Top: session.DefaultTop}
	return render.Report(w, report, opts)
}

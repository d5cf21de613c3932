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
		Name:  "report",
		Usage: "show where the time went, and why",
		Metadata: flagValues{
			"show":    append(asStrings(render.Sections), "all"),
			"fail-on": asStrings(append(verdict.IDs(), gate.AnyFinding)),
		},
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
			&cli.StringFlag{Name: "html",
				Usage: "write a page that needs no server to `FILE`, instead of the text; - is standard output"},
			&listFlag{Name: "show",
				Usage: "show these `sections` in full: " + join(render.Sections, ", ") + ", or all"},
			&cli.IntFlag{Name: "top", Value: session.DefaultTop,
				Usage: "list `N` of each thing: goroutines, slow tasks, log messages, functions, sites and stacks"},
			&cli.StringFlag{Name: "sort", Value: "running",
				Usage: "rank groups and goroutines by this `time`: running, sched, syscall, blocked or lifetime"},
			&cli.Uint64Flag{Name: "goroutine", Usage: "only the goroutine with this `id`", HideDefault: true},
			&cli.Uint64Flag{Name: "task-id", HideDefault: true,
				Usage: "show the critical path of the task with this `id`"},
			&cli.StringFlag{Name: "trace-id",
				Usage: "follow the request with this distributed trace `id` through any number of inputs"},
			&listFlag{Name: "fail-on",
				Usage: "exit with status 3 on a finding with one of these `ids`, or any: " + join(verdict.IDs(), ", ")},
			&listFlag{Name: "mmu", Value: join(session.DefaultReport().MMU, ","),
				Usage: "count these `costs` in the minimum mutator utilization: stw, background, assist, sweep"},
			&cli.BoolFlag{Name: "compiler",
				Usage: "wait up to a minute for the compiler's notes on escapes and inlining"},
		}, selectionFlags()...),
		Action: a.report,
	}
}

func (a *app) report(ctx context.Context, cmd *cli.Command) error {
	f := &flagReader{Command: cmd}
	switch {
	case cmd.IsSet("trace-id"):
		return a.reportRequest(ctx, f)
	case cmd.IsSet("html"):
		return a.reportHTML(ctx, f)
	}
	query, failOn := f.reportQuery(), choices(f, "fail-on", append(verdict.IDs(), gate.AnyFinding)...)
	in, err := a.open(f, "", cmd.Args().Slice()...)
	if err != nil {
		return err
	}
	defer in.Close()
	report, warnings, err := in[0].Report(ctx, query)
	a.warnAll(warnings)
	switch {
	case err != nil:
	case cmd.Bool("json"):
		err = render.JSON(a.stdout, report.Printed())
	default:
		err = render.Report(a.stdout, report, a.textOptions(f))
	}
	if err != nil || len(failOn) == 0 {
		return err
	}
	return gateExit(gate.Findings(failOn, in[0].Name, report))
}

// Asking for one thing is asking to see it.
var shownBy = map[string]render.Section{
	"group": render.Goroutines, "goroutine": render.Goroutines, "task": render.Tasks, "region": render.Regions,
	"mmu": render.GC, "task-id": render.Path,
}

// sectionOf has the headings of the overview that are parts of a section, since people ask for what they see.
var sectionOf = map[render.Section]render.Section{
	"endpoints": render.Tasks, "tests": render.Tasks, "holders": render.Memory, "locks": render.Contention,
}

// sections returns those that -show names, which may be "all", and those that other flags imply.
func (f *flagReader) sections() []render.Section {
	headings := slices.Sorted(maps.Keys(sectionOf))
	var named []render.Section
	for _, name := range choices(f, "show", slices.Concat(render.Sections, headings, []render.Section{"all"})...) {
		named = append(named, cmp.Or(sectionOf[name], name))
	}
	for flag, section := range shownBy {
		if f.IsSet(flag) {
			named = append(named, section)
		}
	}
	return named
}

func (f *flagReader) reportQuery() session.ReportQuery {
	f.refuse(f.Bool("compiler") && f.Bool("no-compiler"), "give only one of -compiler and -no-compiler")
	q := session.DefaultReport()
	q.RankBy = sortOrders[choice(f, "sort", slices.Sorted(maps.Keys(sortOrders))...)]
	if f.IsSet("mmu") {
		q.MMU = choices(f, "mmu", session.MMUCosts...)
	}
	q.NotesWithin = notesWithin(f.Command, f.sections())
	q.Selection, q.Top = f.selection(), f.count("top")
	q.Goroutine, q.Task = f.Uint64("goroutine"), trace.TaskID(f.Uint64("task-id"))
	return q
}

// notesWithin waits long for the compiler only if its notes were asked for, and not at all if none would show.
func notesWithin(cmd *cli.Command, named []render.Section) time.Duration {
	namesNotes := slices.Contains(named, render.Memory) || slices.Contains(named, render.CPU)
	showsNotes := namesNotes || cmd.Bool("json") || len(named) == 0 || slices.Contains(named, "all")
	switch {
	case cmd.Bool("no-compiler") || !showsNotes:
		return compiler.Off
	case cmd.Bool("compiler") || namesNotes:
		return compiler.Asked
	}
	return compiler.Unasked
}

func (a *app) textOptions(f *flagReader) render.TextOptions {
	show := f.sections()
	if slices.Contains(show, "all") {
		show = render.Sections
	}
	terminal := terminalOf(a.stdout)
	if slices.ContainsFunc([]string{"sort", "runtime", "top"}, f.IsSet) {
		terminal.Height = 0 // they are about the tables that a short screen would lose
	}
	return render.TextOptions{
		Terminal: terminal, Inputs: f.Args().Slice(), Show: show, Top: f.Int("top"),
		Runtime: f.Bool("runtime") || f.IsSet("group") || f.IsSet("goroutine"),
	}
}

func (a *app) reportHTML(ctx context.Context, f *flagReader) error {
	f.allowOnly("-html writes the whole report", "html", "no-compiler")
	f.refuseSeveralInputs()
	in, err := a.open(f, f.String("html"), f.Args().Slice()...)
	if err != nil {
		return err
	}
	defer in.Close()
	v, err := viewer.New(ctx, in.Recordings())
	if err != nil {
		return err
	}
	defer v.Close()
	return a.writeOutput(f.String("html"), func(w io.Writer) error { return v.WriteHTML(ctx, w) })
}

func (a *app) reportRequest(ctx context.Context, f *flagReader) error {
	f.allowOnly("-trace-id reports on one request", "trace-id", "json", "top", "no-compiler")
	top := f.count("top")
	id, inputs := f.request()
	in, err := a.open(f, "", inputs...)
	if err != nil {
		return err
	}
	defer in.Close()
	report, err := session.Request(ctx, in.Recordings(), id, top)
	if err != nil {
		return err
	}
	a.warnAll(report.Warnings)
	if f.Bool("json") {
		return render.JSON(a.stdout, report)
	}
	return render.Request(a.stdout, report, a.textOptions(f))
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

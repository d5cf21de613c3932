package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"slices"
	"syscall"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/capture"
	"github.com/goscope/goscope/internal/capture/probe"
	"github.com/goscope/goscope/internal/capture/probe/script"
	"github.com/goscope/goscope/internal/render"
)

func (a *app) probeCommand() *cli.Command {
	return &cli.Command{
		Name:     "probe",
		Usage:    "count and time the calls of a live process, with no rebuild (Linux)",
		Metadata: flagValues{"print": slices.Sorted(maps.Keys(script.Writers))},
		UsageText: `goscope probe [flags] -pid N <function pattern>
goscope probe [flags] <function pattern> [--] <binary> [arguments]`,
		Description: `Probes the functions that match a regular expression, until Ctrl-C, the end of
-duration or the program's exit. It needs root. For a binary that it starts, the
report goes to standard error and the exit status is as for 'goscope run'.

Examples:
  goscope probe -pid 4242 -duration 10s 'main.(*Server).handle$'
  goscope probe '^main\.parse' ./indexer input.txt`,
		StopOnNthArg: new(2),
		Flags: []cli.Flag{
			&cli.IntFlag{Name: "pid", Usage: "probe the running process `N`", HideDefault: true},
			&cli.DurationFlag{
				Name: "duration", Usage: "stop after `D`; this ends a binary that goscope started",
				HideDefault: true,
			},
			&cli.BoolFlag{Name: "json", Usage: "print the result as one JSON object"},
			&cli.StringFlag{Name: "o", Usage: "write the result to this new `file`, or with - to standard output"},
			&cli.IntFlag{
				Name: "top", Value: 5, Usage: "show the histograms of `N` functions, and N slowest calls of each",
			},
			&cli.StringFlag{
				Name: "print", Usage: "probe nothing, and print a script for this `tool`: bpftrace or delve",
			},
		},
		Action: a.probe,
	}
}

func (a *app) probe(ctx context.Context, cmd *cli.Command) error {
	f := &flagReader{Command: cmd}
	pattern, program := f.probeArguments()
	if f.err != nil {
		return f.err
	}
	notStarted := func(err error) error {
		err = errors.New(plaintext.Clean(err.Error()))
		if len(program) > 0 && !cmd.IsSet("print") {
			return &exitError{capture.StatusFailed, err}
		}
		return err
	}
	plan, target, err := probe.PlanTarget(cmd.Int("pid"), program, pattern)
	if err != nil {
		return notStarted(err)
	}
	defer plan.Close()
	if write := script.Writers[cmd.String("print")]; write != nil {
		text, err := write(plan, target)
		if err != nil {
			return err
		}
		for _, warning := range plan.Warnings {
			a.warn(plaintext.Clean(warning))
		}
		_, err = io.WriteString(a.stdout, text)
		return err
	}
	out, err := a.probeOutputOf(cmd)
	if err != nil {
		return notStarted(err)
	}
	defer out.discardUnused()
	opts := probe.Options{Duration: cmd.Duration("duration"), Top: cmd.Int("top")}
	if terminalOf(a.stderr).Width > 0 && len(program) == 0 {
		opts.Attached = func(pid int, cost time.Duration) {
			price := ""
			if cost > 0 {
				price = ", at up to " + units.Duration(cost) + " a call"
			}
			functions := units.Plural(len(plan.Funcs), "function")
			fmt.Fprintf(a.stderr, "Probing %s of process %d%s. Ctrl-C stops.\n", functions, pid, price)
		}
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	if len(program) > 0 {
		binary := &exec.Cmd{Path: target.Path, Args: program, Stdin: a.stdin, Stdout: a.stdout, Stderr: a.stderr}
		show := func(result *probe.Result) error { return a.showProbes(out, result) }
		return captureExit(plan.Supervise(ctx, binary, opts, show))
	}
	result, err := plan.Process(ctx, target.PID, opts)
	if err != nil {
		return err
	}
	return a.showProbes(out, result)
}

func (f *flagReader) probeArguments() (pattern *regexp.Regexp, program []string) {
	program, tool := f.Args().Tail(), f.String("print")
	f.refuse(f.Args().First() == "", "no function pattern given; try 'goscope probe -pid N main.handle'")
	f.refuse(f.IsSet("pid") == (len(program) > 0), "give either -pid or a binary to start, and one pattern")
	f.refuse(f.IsSet("pid") && f.Int("pid") < 1, "-pid must be a process id, above 0")
	f.refuse(f.Duration("duration") < 0, "-duration must not be negative")
	f.refuse(f.Int("top") < 1, "-top must be at least 1")
	f.refuse(f.IsSet("print") && script.Writers[tool] == nil, "-print takes bpftrace or delve, not %q", tool)
	f.refuse(f.IsSet("print") && slices.ContainsFunc([]string{"json", "duration", "top", "o"}, f.IsSet),
		"-print probes nothing, so it takes no -json, -duration, -top or -o")
	pattern, err := functionPattern(f.Args().First())
	f.refuse(err != nil, "%v", err)
	return pattern, program
}

// probeOutput is where and how the result is written.
type probeOutput struct {
	to       io.Writer
	unused   *os.File // the file of -o, until it is written
	onStderr bool
	json     bool
	top      int
}

// probeOutputOf creates the file of -o at once, so that a bad name costs no measurement.
func (a *app) probeOutputOf(cmd *cli.Command) (*probeOutput, error) {
	out := &probeOutput{to: a.stdout, json: cmd.Bool("json"), top: cmd.Int("top")}
	switch name := cmd.String("o"); {
	case name != "" && name != "-":
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return nil, fmt.Errorf("%w; give -o the name of a new file", err)
		}
		out.to, out.unused = file, file
	case name == "" && !cmd.IsSet("pid"):
		out.to, out.onStderr = a.stderr, true
	}
	return out, nil
}

func (out *probeOutput) discardUnused() {
	if out.unused != nil {
		_, _ = out.unused.Close(), os.Remove(out.unused.Name())
	}
}

func (a *app) showProbes(out *probeOutput, result *probe.Result) (err error) {
	if !out.json || !out.onStderr { // where the JSON goes to standard error, nothing else of ours does
		a.warnAll(result.Warnings)
	}
	if out.json {
		err = render.Probe{Result: result}.WriteJSON(out.to)
	} else {
		err = render.Probe{Result: result}.WriteText(out.to, terminalOf(out.to), out.top)
	}
	if out.unused != nil {
		err, out.unused = errors.Join(err, out.unused.Close()), nil
	}
	return err
}

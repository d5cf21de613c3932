package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"syscall"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/capture"
	"github.com/goscope/goscope/internal/capture/probe"
	"github.com/goscope/goscope/internal/capture/probe/script"
)

var scriptWriters = map[string]func(*probe.Plan, script.Target) (string, error){"bpftrace": script.Bpftrace, "delve": script.Delve}

func (a *app) probeCommand() *cli.Command {
	return &cli.Command{
		Name:  "probe",
		Usage: "count and time the calls of a live process, with no rebuild (Linux)",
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
			&cli.DurationFlag{Name: "duration", Usage: "stop after `D`; this ends a binary that goscope started", HideDefault: true},
			&cli.BoolFlag{Name: "json", Usage: "print the result as one JSON object"},
			&cli.StringFlag{Name: "o", Usage: "write the result to this new `file`, or with - to standard output"},
			&cli.IntFlag{Name: "top", Value: 5, Usage: "show the histograms of `N` functions, and N slowest calls of each"},
			&cli.StringFlag{Name: "print", Usage: "probe nothing, and print a script for this `tool`: bpftrace or delve"},
		},
		Action: a.probe,
	}
}

func (a *app) probe(ctx context.Context, cmd *cli.Command) error {
	pattern, program, err := probeArguments(cmd)
	if err != nil {
		return usageErrorf(cmd, "%v", err)
	}
	notStarted := func(err error) error {
		if err = errors.New(plaintext.Clean(err.Error())); len(program) > 0 && !cmd.IsSet("print") {
			return &exitError{capture.StatusFailed, err}
		}
		return err
	}
	plan, target, err := planProbes(cmd.Int("pid"), program, pattern)
	if err != nil {
		return notStarted(err)
	}
	defer plan.Close()
	if write := scriptWriters[cmd.String("print")]; write != nil {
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
			fmt.Fprintf(a.stderr, "Probing %s of process %d%s. Ctrl-C stops.\n", units.Plural(len(plan.Funcs), "function"), pid, price)
		}
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	if len(program) > 0 {
		return a.probeProgram(ctx, out, plan, &exec.Cmd{Path: target.Path, Args: program}, opts)
	}
	result, err := plan.Process(ctx, target.PID, opts)
	if err != nil {
		return err
	}
	return a.showProbes(out, result)
}

func probeArguments(cmd *cli.Command) (pattern *regexp.Regexp, program []string, err error) {
	program = cmd.Args().Tail()
	switch tool := cmd.String("print"); {
	case cmd.Args().First() == "":
		err = errors.New("no function pattern given; try 'goscope probe -pid N main.handle'")
	case cmd.IsSet("pid") == (len(program) > 0):
		err = errors.New("give either -pid or a binary to start, and one pattern")
	case cmd.IsSet("pid") && cmd.Int("pid") < 1:
		err = errors.New("-pid must be a process id, above 0")
	case cmd.Duration("duration") < 0:
		err = errors.New("-duration must not be negative")
	case cmd.Int("top") < 1:
		err = errors.New("-top must be at least 1")
	case cmd.IsSet("print") && scriptWriters[tool] == nil:
		err = fmt.Errorf("-print takes bpftrace or delve, not %q", tool)
	case cmd.IsSet("print") && (cmd.IsSet("json") || cmd.IsSet("duration") || cmd.IsSet("top") || cmd.IsSet("o")):
		err = errors.New("-print probes nothing, so it takes no -json, -duration, -top or -o")
	default:
		pattern, err = functionPattern(cmd.Args().First())
	}
	return pattern, program, err
}

func planProbes(pid int, program []string, pattern *regexp.Regexp) (*probe.Plan, script.Target, error) {
	if len(program) == 0 {
		plan, err := probe.PlanProcess(pid, pattern)
		return plan, script.Target{PID: pid}, err
	}
	path, err := exec.LookPath(program[0])
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, script.Target{}, fmt.Errorf("%w; give the path of a binary that 'go build' made, such as ./server", err)
	}
	plan, err := probe.PlanFile(path, pattern)
	return plan, script.Target{Path: path}, err
}

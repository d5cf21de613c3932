package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"

	"github.com/urfave/cli/v3"
	"golang.org/x/term"

	"github.com/goscope/goscope/internal/capture"
	"github.com/goscope/goscope/internal/capture/goflags"
)

// recorder is what sets run and test apart.
type recorder struct {
	parse  func(flags goflags.Flags, args []string) (goflags.Command, error)
	record func(capture.Options) (capture.Result, error)
}

// recordCommand completes cmd with all that run and test share.
func (a *app) recordCommand(cmd *cli.Command, r recorder) *cli.Command {
	cmd.Flags = []cli.Flag{
		&cli.StringFlag{Name: "o", Usage: "record into `DIR`, which must be new or empty", DefaultText: "a new folder under .goscope"},
		&cli.DurationFlag{Name: "duration", Usage: "end the recording and the program after `D`, such as 30s", HideDefault: true},
		&cli.StringFlag{Name: "max-size", Usage: "stop the trace, but not the program, at `SIZE`", Value: "2GB"},
		&cli.BoolFlag{Name: "view", Usage: "after the report, show the recording in the browser until interrupted"},
		profilersFlag(),
		&cli.DurationFlag{Name: "period", Usage: "write profiles every `D`", DefaultText: "an eighth of the time so far, from 1s to 1m"},
	}
	cmd.Flags = slices.Concat(cmd.Flags, rateFlags(""), callFlags(), perfFlags())
	// The go command's flags are mixed in with these, and must get through as typed.
	cmd.SkipFlagParsing = true
	cmd.Action = func(ctx context.Context, cmd *cli.Command) error {
		opts, err := a.recordOptions(cmd, r)
		if errors.Is(err, errHelpWanted) {
			return cli.ShowCommandHelp(ctx, cmd.Root(), cmd.Name)
		}
		if err != nil {
			// Not exitUsage, which could be the program's own status.
			return &exitError{capture.StatusFailed, fmt.Errorf("%w\nRun '%s -help' for usage", err, cmd.FullName())}
		}
		result, err := r.record(opts)
		if result.Dir != "" {
			a.showRecording(ctx, result)
			if cmd.Bool("view") && result.HasData {
				if err := a.view(ctx, a.stderr, viewingOf(result.Dir)); err != nil {
					a.warn("no viewer: " + err.Error())
				}
			}
		} else if err == nil && result.Status == 0 {
			a.sayf("nothing ran, so there is no recording")
		}
		return captureExit(result.Status, err)
	}
	return cmd
}

var errHelpWanted = errors.New("help wanted")

func (a *app) recordOptions(cmd *cli.Command, r recorder) (capture.Options, error) {
	own := slices.Concat([]string{"o", "duration", "max-size", "profilers", "period"}, rateFlagNames, callFlagNames, perfValueFlags)
	flags, rest, err := goflags.Leading(cmd.Args().Slice(), own...)
	if err != nil {
		return capture.Options{}, err
	}
	if len(flags.Without("h", "help")) < len(flags) {
		return capture.Options{}, errHelpWanted
	}
	own = append(own, "view", "perf") // which take no value
	for _, flag := range flags {
		if name, value := flag.Name, flag.Value; slices.Contains(own, name) {
			if name == "view" || name == "perf" {
				value = cmp.Or(value, "true")
			}
			if err := cmd.Set(name, value); err != nil {
				return capture.Options{}, fmt.Errorf("invalid value %q for -%s", value, name)
			}
		}
	}
	opts := capture.Options{Streams: a.captureStreams(), Dir: cmd.String("o"), Warn: a.warn}
	if stderr, ok := a.stderr.(*os.File); ok && term.IsTerminal(int(stderr.Fd())) {
		opts.SlowBuild = sync.OnceFunc(func() {
			a.sayf("building; the first build compiles everything with the recorder, later ones are cached")
		})
	}
	opts.Duration = cmd.Duration("duration")
	if opts.Duration < 0 {
		return capture.Options{}, errors.New("-duration cannot be negative")
	}
	opts.MaxBytes, err = maxSizeOf(cmd)
	if err != nil {
		return capture.Options{}, err
	}
	opts.Profiling, err = profilingOf(cmd)
	if err != nil {
		return capture.Options{}, err
	}
	opts.Calls, err = callTracingOf(cmd)
	if err != nil {
		return capture.Options{}, err
	}
	opts.Perf, err = perfOptionsOf(cmd)
	if err != nil {
		return capture.Options{}, err
	}
	opts.Command, err = r.parse(flags.Without(own...), rest)
	return opts, err
}

// showRecording reports on a recording. Nothing here changes the exit status.
func (a *app) showRecording(ctx context.Context, result capture.Result) {
	signal.Ignore(syscall.SIGPIPE) // standard error may be a pipe that has been closed
	a.sayf("the recording is in %s", result.Dir)
	if result.HasData {
		if err := a.printReport(ctx, a.stderr, result.Dir); err != nil {
			a.warn("no report: " + err.Error())
		}
		return // the report has shown the warnings
	}
	for _, warning := range result.Warnings {
		a.warn(warning)
	}
}

// runBuildHelper serves the go command, which calls goscope back as it builds.
func (a *app) runBuildHelper(args []string) error {
	return captureExit(capture.Helper(args, a.captureStreams()))
}

func (a *app) captureStreams() capture.Streams {
	return capture.Streams{Stdin: a.stdin, Stdout: a.stdout, Stderr: a.stderr}
}

func captureExit(status int, err error) error {
	switch {
	case err != nil:
		return &exitError{capture.StatusFailed, err}
	case status != 0:
		return &exitError{status, nil}
	default:
		return nil
	}
}

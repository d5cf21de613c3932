package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"

	"github.com/urfave/cli/v3"
	"golang.org/x/term"

	"github.com/goscope/goscope/internal/capture"
	"github.com/goscope/goscope/internal/capture/goflags"
	"github.com/goscope/goscope/internal/format/recording"
)

// recorder is what sets run and test apart.
type recorder struct {
	parse  func(flags goflags.Flags, args []string) (goflags.Command, error)
	record func(capture.Options) (capture.Result, error)
}

// recordCommand completes cmd with all that run and test share.
func (a *app) recordCommand(cmd *cli.Command, r recorder) *cli.Command {
	cmd.Flags = []cli.Flag{
		folderFlag(),
		&cli.DurationFlag{
			Name: "duration", Usage: "end the recording and the program after `D`, such as 30s",
			HideDefault: true,
		},
		&cli.StringFlag{Name: "max-size", Usage: "stop the trace, but not the program, at `SIZE`", Value: "2GB"},
		&cli.BoolFlag{Name: "view", Usage: "after the report, show the recording in the browser until interrupted"},
		profilersFlag(recording.BuiltInProfilers),
		&cli.StringFlag{
			Name: "holders-at", Usage: "find what holds the memory when the heap first passes `SIZE`",
			DefaultText: "at the end, if it has 32MB to 1GB or -profilers names holders",
		},
		&cli.DurationFlag{
			Name: "period", Usage: "write profiles every `D`",
			DefaultText: "an eighth of the time so far, from 1s to 1m",
		},
	}
	cmd.Flags = slices.Concat(cmd.Flags, rateFlags(""), callFlags(), perfFlags())
	// The go command's flags are mixed in with these, and must get through as typed.
	cmd.SkipFlagParsing = true
	cmd.Action = func(ctx context.Context, cmd *cli.Command) error { return a.record(ctx, cmd, r) }
	return cmd
}

func (a *app) record(ctx context.Context, cmd *cli.Command, r recorder) error {
	goFlags, rest, err := takeOwnFlags(cmd)
	if errors.Is(err, errHelpWanted) {
		return cli.ShowCommandHelp(ctx, cmd.Root(), cmd.Name)
	}
	f := &flagReader{Command: cmd}
	f.refuse(err != nil, "%v", err)
	opts := a.recordOptions(f)
	opts.Command, err = r.parse(goFlags, rest)
	f.refuse(err != nil, "%v", err)
	if f.err != nil {
		return &exitError{capture.StatusFailed, f.err} // not exitUsage, which could be the program's own status
	}
	result, err := r.record(opts)
	if len(rest) > 0 { // with no package after it, a flag may be the tests' own
		err = cmp.Or(mistypedFlag(cmd, goFlags, err), err)
	}
	if result.Dir != "" {
		a.showRecording(ctx, result, cmd.Bool("view"))
	} else if err == nil && result.Status == 0 {
		a.sayf("nothing ran, so there is no recording")
	}
	return captureExit(result.Status, err)
}

// mistypedFlag explains a failed build by a flag, if it can. That is not refused at once, since a newer go may know it.
func mistypedFlag(cmd *cli.Command, goFlags goflags.Flags, err error) error {
	if name := goFlags.Unknown(); name != "" && errors.Is(err, capture.ErrBuild) {
		return usageErrorf(cmd, "%s has no flag -%s, and the go command failed with it", cmd.Name, name)
	}
	return nil
}

var errHelpWanted = errors.New("help wanted")

// takeOwnFlags sets the command's own flags, and returns the go command's and what follows them.
func takeOwnFlags(cmd *cli.Command) (others goflags.Flags, rest []string, err error) {
	var withValue, switches []string
	for _, flag := range cmd.Flags {
		if _, isSwitch := flag.(*cli.BoolFlag); isSwitch {
			switches = append(switches, flag.Names()...)
		} else {
			withValue = append(withValue, flag.Names()...)
		}
	}
	flags, rest, err := goflags.Leading(cmd.Args().Slice(), withValue...)
	if len(flags.Without("h", "help")) < len(flags) {
		return nil, nil, errHelpWanted
	}
	for _, flag := range flags {
		if slices.Contains(switches, flag.Name) {
			flag.Value = cmp.Or(flag.Value, "true")
		} else if !slices.Contains(withValue, flag.Name) {
			others = append(others, flag)
			continue
		}
		if cmd.Set(flag.Name, flag.Value) != nil {
			return nil, nil, fmt.Errorf("invalid value %q for -%s", flag.Value, flag.Name)
		}
	}
	return others, rest, err
}

func (a *app) recordOptions(f *flagReader) capture.Options {
	f.refuse(f.Duration("duration") < 0, "-duration cannot be negative")
	return capture.Options{
		Streams: a.captureStreams(), Dir: f.String("o"), Warn: a.warn, Progress: a.progress,
		Limits:    capture.Limits{Duration: f.Duration("duration"), MaxBytes: f.maxSize()},
		Profiling: f.profiling(), Calls: f.callTracing(),
		SlowBuild: a.slowBuildNotice(),
	}
}

func (a *app) slowBuildNotice() func() {
	return sync.OnceFunc(func() {
		if stderr, ok := a.stderr.(*os.File); ok && term.IsTerminal(int(stderr.Fd())) {
			a.sayf("building; the first build compiles everything with the recorder, later ones are cached")
		}
	})
}

// showRecording reports on a recording. Nothing here changes the exit status.
func (a *app) showRecording(ctx context.Context, result capture.Result, inBrowser bool) {
	signal.Ignore(syscall.SIGPIPE) // standard error may be a pipe that has been closed
	if !result.HasData {
		a.sayf("the recording is in %s", result.Dir)
		a.warnAll(result.Warnings) // which a report would have shown
		return
	}
	a.reportOnNew(ctx, a.stderr, result.Dir)
	if inBrowser {
		if err := a.view(ctx, a.stderr, viewingOf(result.Dir)); err != nil {
			a.warn("no viewer: " + err.Error())
		}
	}
}

func (a *app) reportOnNew(ctx context.Context, w io.Writer, dir string) {
	a.sayf("the recording is in %s", dir)
	if err := a.printReport(ctx, w, dir); err != nil {
		a.warn("no report: " + err.Error())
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

package cli

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/capture"
	"github.com/goscope/goscope/internal/capture/attach"
	"github.com/goscope/goscope/internal/format/recording"
)

func (a *app) attachCommand() *cli.Command {
	return &cli.Command{
		Name:                      "attach",
		Usage:                     "record a running program, and report on it",
		Metadata:                  flagValues{"profilers": asStrings(recording.BuiltInProfilers)},
		UsageText:                 "goscope attach [flags] <host:port | URL>\ngoscope attach [flags] -pid N",
		DisableSliceFlagSeparator: true,
		Description: `Takes the trace and every profile over the same seconds, from a server that mounts
net/http/pprof, or from a process that 'goscope build' made. What fails is a
warning, and the rest is kept. Ctrl-C ends the recording early.

Examples:
  goscope attach localhost:6060
  goscope attach -pid 4312
  goscope attach -pid 4312 -profilers all,holders
  goscope attach -duration 30s -profilers no-trace https://shop.example/admin/debug/pprof
  goscope attach -header @token.txt -ca-cert ca.pem shop.example:8443`,
		Flags: append([]cli.Flag{
			folderFlag(),
			&cli.DurationFlag{
				Name: "duration", Value: 10 * time.Second, Usage: "record for `D`, rounded up to whole seconds",
			},
			profilersFlag(recording.BuiltInProfilers),
			&cli.StringFlag{Name: "max-size", Usage: "stop the trace at `SIZE`", Value: "2GB"},
			&cli.BoolFlag{
				Name: "dump", Usage: "add the full goroutine dump, which stops the server while it is written",
			},
			&cli.BoolFlag{
				Name: "gc", Value: true,
				Usage: "run the server's GC at both ends, so that the heap profile is of just this window; " +
					"on unless -gc=false",
			},
		}, targetFlags()...),
		Action: a.attach,
	}
}

func (a *app) attach(ctx context.Context, cmd *cli.Command) error {
	record, err := a.attachment(&flagReader{Command: cmd})
	if err != nil {
		return err
	}
	window, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	// A second signal kills, but not the same one twice, as timeout(1) sends it to the process and to its group.
	context.AfterFunc(window, func() { time.AfterFunc(250*time.Millisecond, stop) })
	dir, err := record(window)
	stop()
	if err != nil {
		return err
	}
	a.reportOnNew(ctx, a.stdout, dir)
	return nil
}

// attachment returns what makes the recording that the flags ask for.
func (a *app) attachment(f *flagReader) (record func(context.Context) (dir string, err error), err error) {
	const longest = 24 * time.Hour
	duration := f.Duration("duration")
	f.refuse(duration <= 0 || duration > longest, "-duration must be above 0, and at most 24h")
	duration = (duration + time.Second - 1).Truncate(time.Second)
	var started func()
	if terminalOf(a.stderr).Width > 0 {
		started = func() { a.sayf("recording for %v", duration) }
	}
	withHolders := f.namesProfiler(string(recording.KindHolders))
	if pid := f.pid("dump", "gc"); pid != 0 {
		opts := capture.WindowOptions{
			Limits: capture.Limits{Duration: duration, MaxBytes: f.maxSize()},
			Dir:    f.String("o"), Timeout: f.timeout(), Started: started, Progress: a.progress,
			Profiling: capture.Profiling{
				Profilers: f.profilers(recording.BuiltInProfilers), Rates: defaultRates(), HoldersOfAnySize: true,
			},
		}
		// A snapshot stops the program, which nobody may do to a deployed one by accident.
		opts.Profilers = slices.DeleteFunc(opts.Profilers, func(kind recording.FileKind) bool {
			return kind == recording.KindHolders && !withHolders
		})
		return func(ctx context.Context) (string, error) { return capture.RecordWindow(ctx, pid, opts) }, f.err
	}
	f.refuse(withHolders, "holders need -pid, and a binary that 'goscope build' made")
	opts := attach.Options{
		Dir: f.String("o"), Dump: f.Bool("dump"), GC: f.Bool("gc"), Duration: duration,
		MaxBytes: f.maxSize(), Profilers: f.profilers(recording.Profilers), Started: started,
	}
	opts.Target, err = f.target()
	return func(ctx context.Context) (string, error) { return attach.Record(ctx, opts) }, err
}

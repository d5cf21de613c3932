package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/capture"
	"github.com/goscope/goscope/internal/live"
	"github.com/goscope/goscope/internal/model"
	"github.com/goscope/goscope/internal/render"
)

func (a *app) topCommand() *cli.Command {
	return &cli.Command{
		Name:                      "top",
		Usage:                     "watch a running program's endpoints, time and findings, live",
		UsageText:                 "goscope top [flags] <host:port | URL>\ngoscope top [flags] -pid N",
		DisableSliceFlagSeparator: true,
		Description: `Traces a server that mounts net/http/pprof, or a process that 'goscope build' made, and
reports on its last seconds every second. The key s saves the last half minute as a
recording, and q quits. Without a terminal, each report is a line of JSON.

Examples:
  goscope top localhost:6060
  goscope top -pid 4312
  goscope top -pid 4312 -duration 1m > lines.json`,
		Flags: append([]cli.Flag{
			&cli.DurationFlag{Name: "window", Value: 5 * time.Second, Usage: "report on the last `D`, from 1s to 30s"},
			&cli.DurationFlag{Name: "duration", Usage: "quit after `D`", HideDefault: true},
			&cli.BoolFlag{Name: "json", Usage: "print lines of JSON on a terminal too"},
		}, targetFlags()...),
		Action: a.top,
	}
}

func (a *app) top(ctx context.Context, cmd *cli.Command) error {
	f := &flagReader{Command: cmd}
	window, duration := f.Duration("window"), f.Duration("duration")
	f.refuse(window < live.Interval || window > live.Kept, "-window must be from %v to %v", live.Interval, live.Kept)
	f.refuse(f.IsSet("duration") && duration <= live.Interval, "-duration must be above %v", live.Interval)
	source, err := f.liveSource()
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if duration > 0 {
		defer time.AfterFunc(duration, stop).Stop()
	}
	watch := live.NewWatch(source, window)
	if cmd.Bool("json") || terminalOf(a.stdout).Width == 0 || os.Getenv("TERM") == "dumb" {
		return watch.Run(ctx, func(now *model.Live) error { return render.JSONLine(a.stdout, now) })
	}
	saved, err := showOnScreen(ctx, watch)
	for _, dir := range saved {
		a.sayf("the recording is in %s", dir)
	}
	return err
}

func (f *flagReader) liveSource() (live.Source, error) {
	if pid := f.pid("timeout"); pid != 0 {
		return &capture.Follower{PID: pid, CPUHz: defaultRates().CPUHz}, f.err
	}
	return f.target()
}

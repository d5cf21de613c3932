package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/capture/attach"
	"github.com/goscope/goscope/internal/format/recording"
)

func (a *app) attachCommand() *cli.Command {
	return &cli.Command{
		Name:                      "attach",
		Usage:                     "record a live server that mounts net/http/pprof, and report on it",
		Metadata:                  flagValues{"profilers": asStrings(recording.Profilers)},
		ArgsUsage:                 "<host:port | URL>",
		DisableSliceFlagSeparator: true,
		Description: `Fetches the trace and every profile over the same seconds. What fails is a
warning, and the rest is kept. Ctrl-C ends the recording early.

Examples:
  goscope attach localhost:6060
  goscope attach -duration 30s -profilers no-trace https://shop.example/admin/debug/pprof
  goscope attach -header @token.txt -ca-cert ca.pem shop.example:8443`,
		Flags: []cli.Flag{
			folderFlag(),
			&cli.DurationFlag{
				Name: "duration", Value: 10 * time.Second, Usage: "record for `D`, rounded up to whole seconds",
			},
			profilersFlag(),
			&cli.StringFlag{Name: "max-size", Usage: "stop the trace at `SIZE`", Value: "2GB"},
			&cli.BoolFlag{
				Name: "dump", Usage: "add the full goroutine dump, which stops the server while it is written",
			},
			&cli.BoolFlag{
				Name: "gc", Value: true,
				Usage:       "run the server's GC at both ends, so that the heap profile is of just this window",
				DefaultText: "true",
			},
			&cli.StringSliceFlag{
				Name: "header", Aliases: []string{"H"},
				Usage: "send this `header`, as 'Name: value', or those in @FILE; may be repeated",
			},
			&cli.StringFlag{Name: "ca-cert", Usage: "trust the certificates in this PEM `FILE`"},
			&cli.StringFlag{Name: "cert", Usage: "present the client certificate in this PEM `FILE`"},
			&cli.StringFlag{Name: "key", Usage: "its private key's PEM `FILE`", DefaultText: "that of -cert"},
			&cli.BoolFlag{Name: "insecure", Usage: "do not check the server's certificate"},
			&cli.DurationFlag{
				Name: "timeout", Value: 30 * time.Second, Usage: "give the server `D` in all, beyond -duration",
			},
		},
		Action: a.attach,
	}
}

func (a *app) attach(ctx context.Context, cmd *cli.Command) error {
	opts, err := attachOptions(cmd)
	if err != nil {
		return usageErrorf(cmd, "%v", err)
	}
	opts.Header, err = attach.ParseHeaders(cmd.StringSlice("header"))
	if errors.Is(err, attach.ErrHeader) {
		return usageErrorf(cmd, "%v", err)
	} else if err != nil {
		return err
	}
	pemFiles := map[string]string{}
	for _, flag := range []string{attach.CACertFlag, attach.CertFlag, attach.KeyFlag} {
		if cmd.IsSet(flag) {
			pemFiles[flag] = cmd.String(flag)
		}
	}
	opts.TLS, err = attach.LoadTLS(pemFiles, cmd.Bool("insecure"))
	if err != nil {
		return err
	}
	if terminalOf(a.stderr).Width > 0 {
		opts.Started = func() { a.sayf("recording for %v", opts.Duration) }
	}
	window, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	// A second signal kills, but not the same one twice, as timeout(1) sends it to the process and to its group.
	context.AfterFunc(window, func() { time.AfterFunc(250*time.Millisecond, stop) })
	dir, err := attach.Record(window, opts)
	stop()
	if err != nil {
		return err
	}
	a.reportOnNew(ctx, a.stdout, dir)
	return nil
}

func attachOptions(cmd *cli.Command) (opts attach.Options, err error) {
	opts = attach.Options{
		Dir: cmd.String("o"), Timeout: cmd.Duration("timeout"), Dump: cmd.Bool("dump"), GC: cmd.Bool("gc"),
	}
	const longest = 24 * time.Hour
	switch duration := cmd.Duration("duration"); {
	case cmd.NArg() != 1:
		return opts, errors.New("attach takes one address, such as localhost:6060")
	case duration <= 0 || duration > longest || opts.Timeout <= 0 || opts.Timeout > longest:
		return opts, errors.New("-duration and -timeout must be above 0, and at most 24h")
	case cmd.IsSet("key") && !cmd.IsSet("cert"):
		return opts, errors.New("-key needs -cert")
	default:
		opts.Duration = (duration + time.Second - 1).Truncate(time.Second)
	}
	opts.MaxBytes, err = maxSizeOf(cmd)
	if err != nil {
		return opts, err
	}
	opts.Profilers, err = recording.ParseProfilers(cmd.String("profilers"))
	if err != nil {
		return opts, err
	}
	secure := cmd.IsSet("ca-cert") || cmd.IsSet("cert") || cmd.Bool("insecure")
	opts.Places, err = attach.ParseURL(cmd.Args().First(), secure)
	return opts, err
}

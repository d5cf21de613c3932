package cli

import (
	"cmp"
	"context"
	"errors"
	"net/url"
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
			profilersFlag(recording.Profilers),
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
	f := &flagReader{Command: cmd}
	opts := f.attachOptions()
	headers, err := attach.ParseHeaders(cmd.StringSlice("header"))
	f.refuse(errors.Is(err, attach.ErrHeader), "%v", err)
	if err := cmp.Or(f.err, err); err != nil {
		return err
	}
	opts.Header = headers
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

func (f *flagReader) attachOptions() attach.Options {
	const longest = 24 * time.Hour
	duration, timeout := f.Duration("duration"), f.Duration("timeout")
	f.refuse(f.NArg() != 1, "attach takes one address, such as localhost:6060")
	f.refuse(min(duration, timeout) <= 0 || max(duration, timeout) > longest,
		"-duration and -timeout must be above 0, and at most 24h")
	f.refuse(f.IsSet("key") && !f.IsSet("cert"), "-key needs -cert")
	return attach.Options{
		Dir: f.String("o"), Dump: f.Bool("dump"), GC: f.Bool("gc"),
		Duration: (duration + time.Second - 1).Truncate(time.Second), Timeout: timeout,
		MaxBytes: f.maxSize(), Profilers: f.profilers(recording.Profilers), Places: f.places(),
	}
}

func (f *flagReader) places() []*url.URL {
	secure := f.IsSet("ca-cert") || f.IsSet("cert") || f.Bool("insecure")
	places, err := attach.ParseURL(f.Args().First(), secure)
	f.refuse(err != nil, "%v", err)
	return places
}

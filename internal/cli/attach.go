package cli

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/capture/attach"
)

func (a *app) attachCommand() *cli.Command {
	return &cli.Command{
		Name:                      "attach",
		Usage:                     "record a live server that mounts net/http/pprof, and report on it",
		ArgsUsage:                 "<host:port | URL>",
		DisableSliceFlagSeparator: true,
		Description: `Fetches the trace and every profile over the same seconds. What fails is a
warning, and the rest is kept. Ctrl-C ends the recording early.

Examples:
  goscope attach localhost:6060
  goscope attach -duration 30s -profilers no-trace https://shop.example/admin/debug/pprof
  goscope attach -header @token.txt -ca-cert ca.pem shop.example:8443`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "o", Usage: "record into `DIR`, which must be new or empty", DefaultText: "a new folder under .goscope"},
			&cli.DurationFlag{Name: "duration", Value: 10 * time.Second, Usage: "record for `D`, rounded up to whole seconds"},
			profilersFlag(),
			&cli.StringFlag{Name: "max-size", Usage: "stop the trace at `SIZE`", Value: "2GB"},
			&cli.BoolFlag{Name: "dump", Usage: "add the full goroutine dump, which stops the server while it is written"},
			&cli.BoolFlag{
				Name: "gc", Value: true,
				Usage:       "run the server's GC at both ends, so that the heap profile is of just this window",
				DefaultText: "true",
			},
			&cli.StringSliceFlag{Name: "header", Aliases: []string{"H"}, Usage: "send this `header`, as 'Name: value', or those in @FILE; may be repeated"},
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
	opts.Header, err = headersOf(cmd)
	if err != nil {
		return err
	}
	opts.TLS, err = tlsOf(cmd)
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
	a.sayf("the recording is in %s", dir)
	if err := a.printReport(ctx, a.stdout, dir); err != nil {
		a.warn("no report: " + err.Error())
	}
	return nil
}

func attachOptions(cmd *cli.Command) (opts attach.Options, err error) {
	opts = attach.Options{Dir: cmd.String("o"), Timeout: cmd.Duration("timeout"), Dump: cmd.Bool("dump"), GC: cmd.Bool("gc")}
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
	opts.Profilers, err = profilersOf(cmd)
	if err != nil {
		return opts, err
	}
	opts.Places, err = attach.ParseURL(cmd.Args().First(), cmd.IsSet("ca-cert") || cmd.IsSet("cert") || cmd.Bool("insecure"))
	return opts, err
}

var headerLine = regexp.MustCompile(`^([\w!#$%&'*+.^|~-]+):[ \t]*([^\x00-\x1f\x7f]*)$`)

func headersOf(cmd *cli.Command) (http.Header, error) {
	header := http.Header{}
	for _, text := range cmd.StringSlice("header") {
		if name, ok := strings.CutPrefix(text, "@"); ok {
			var err error
			text, err = plaintext.ReadFile(name)
			if err != nil {
				return nil, fmt.Errorf("-header: %w", err)
			}
		}
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			if line == "" {
				continue
			}
			match := headerLine.FindStringSubmatch(line)
			if match == nil { // not quoted, since it may be a secret
				return nil, usageErrorf(cmd, "-header takes 'Name: value', or @FILE with one on each line")
			}
			header.Add(match[1], match[2])
		}
	}
	return header, nil
}

func tlsOf(cmd *cli.Command) (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: cmd.Bool("insecure")}
	pems := map[string]string{}
	for _, flag := range []string{"ca-cert", "cert", "key"} {
		if cmd.IsSet(flag) {
			var err error
			pems[flag], err = plaintext.ReadFile(cmd.String(flag))
			if err != nil {
				return nil, fmt.Errorf("-%s: %w", flag, err)
			}
		}
	}
	if cmd.IsSet("ca-cert") {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(pems["ca-cert"])) {
			return nil, fmt.Errorf("-ca-cert: %s holds no PEM certificate", cmd.String("ca-cert"))
		}
	}
	if cmd.IsSet("cert") {
		pair, err := tls.X509KeyPair([]byte(pems["cert"]), []byte(pems["key"]+"\n"+pems["cert"]))
		if err != nil {
			return nil, fmt.Errorf("-cert and -key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

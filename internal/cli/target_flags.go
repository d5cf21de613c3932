package cli

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/capture/attach"
)

// targetFlags say which running program attach and top look at.
func targetFlags() []cli.Flag {
	return []cli.Flag{
		&cli.IntFlag{
			Name: "pid", Usage: "wake the recorder in process `N`, which 'goscope build' made", HideDefault: true,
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
			Name: "timeout", Value: 30 * time.Second, Usage: "give the program `D` in all, beyond any -duration",
		},
	}
}

// pid returns 0 if the target is an address. It takes the command's own flags that need one.
func (f *flagReader) pid(forAddresses ...string) int {
	if !f.IsSet("pid") {
		f.refuse(f.NArg() != 1, "%s takes one address, such as localhost:6060, or -pid", f.Name)
		return 0
	}
	f.refuse(f.Int("pid") <= 0, "-pid must be above 0")
	f.refuse(f.NArg() > 0, "%s takes an address or -pid, and not both", f.Name)
	for _, flag := range slices.Concat(forAddresses, []string{"header", "ca-cert", "cert", "key", "insecure"}) {
		f.refuse(f.IsSet(flag), "-%s goes with an address, and not with -pid", flag)
	}
	return f.Int("pid")
}

func (f *flagReader) timeout() time.Duration {
	timeout := f.Duration("timeout")
	f.refuse(timeout <= 0 || timeout > 24*time.Hour, "-timeout must be above 0, and at most 24h")
	return timeout
}

// target also returns the first mistake in any flag that has been read.
func (f *flagReader) target() (t attach.Target, err error) {
	f.refuse(f.IsSet("key") && !f.IsSet("cert"), "-key needs -cert")
	t.Timeout = f.timeout()
	secure := f.IsSet("ca-cert") || f.IsSet("cert") || f.Bool("insecure")
	t.Places, err = attach.ParseURL(f.Args().First(), secure)
	f.refuse(err != nil, "%v", err)
	t.Header, err = attach.ParseHeaders(f.StringSlice("header"))
	f.refuse(errors.Is(err, attach.ErrHeader), "%v", err)
	if err := cmp.Or(f.err, err); err != nil {
		return t, err
	}
	pemFiles := map[string]string{}
	for _, flag := range []string{attach.CACertFlag, attach.CertFlag, attach.KeyFlag} {
		if f.IsSet(flag) {
			pemFiles[flag] = f.String(flag)
		}
	}
	t.TLS, err = attach.LoadTLS(pemFiles, f.Bool("insecure"))
	return t, err
}

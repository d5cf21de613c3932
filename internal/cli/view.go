package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/analysis/request"
	"github.com/goscope/goscope/internal/compare"
	"github.com/goscope/goscope/internal/session"
	"github.com/goscope/goscope/internal/viewer"
)

const defaultViewAddress = "127.0.0.1:0"

func (a *app) viewCommand() *cli.Command {
	return &cli.Command{
		Name:      "view",
		Usage:     "show a recording in the browser",
		ArgsUsage: "[input | old new]",
		Description: inputHelp + `

With two inputs it shows the new one, and flame graphs of the difference.
With -trace-id it takes any number, and opens at that request.
It prints its address, and runs until it is interrupted.

Examples:
  goscope view
  goscope view before after
  goscope view -trace-id 4bf92f3577b34da6a3ce929d0e0e4736 frontend stock
  goscope view -no-browser -http localhost:8080 trace.out`,
		Flags: []cli.Flag{
			&cli.StringFlag{
				Name: "http", Value: defaultViewAddress, DefaultText: "a free loopback port", Usage: "listen on `ADDR`",
			},
			&cli.BoolFlag{Name: "no-browser", Usage: "do not open a browser"},
			&cli.StringFlag{Name: "trace-id", Usage: "open at the request with this distributed trace `id`"},
		},
		Action: a.viewInputs,
	}
}

func (a *app) viewInputs(ctx context.Context, cmd *cli.Command) error {
	f := &flagReader{Command: cmd}
	how := viewing{
		inputs: cmd.Args().Slice(), atRequest: cmd.IsSet("trace-id"),
		address: cmd.String("http"), browser: !cmd.Bool("no-browser"),
	}
	_, _, err := net.SplitHostPort(how.address)
	f.refuse(err != nil, "-http takes an address such as localhost:8080, not %q", how.address)
	if how.atRequest {
		how.request, how.inputs = f.request()
	}
	f.refuse(!how.atRequest && (cmd.NArg() > 2 || readsStdinTwice(cmd)),
		"view takes one input, or an old and a new one, of which only one can be standard input")
	how.inputs, err = orNewest(how.inputs)
	if err := cmp.Or(f.err, err); err != nil {
		return err
	}
	return a.view(ctx, a.stdout, how)
}

// viewing is what to serve, and where.
type viewing struct {
	// inputs are one, or an old and a new one, or with atRequest any number.
	inputs    []string
	atRequest bool
	request   request.ID
	address   string
	browser   bool
}

// viewingOf is for a recording that has just been made.
func viewingOf(input string) viewing {
	return viewing{inputs: []string{input}, address: defaultViewAddress, browser: true}
}

// view prints its address to w, and serves until it is interrupted.
func (a *app) view(ctx context.Context, w io.Writer, how viewing) error {
	listener, err := net.Listen("tcp", how.address)
	if err != nil {
		return fmt.Errorf("%w\nGive -http another address", err)
	}
	defer listener.Close()
	in, err := session.OpenAll(how.inputs, a.stdin, a.progress)
	if err != nil {
		return err
	}
	defer in.Close()
	// The index is large and has few pointers, so collecting more often is cheap.
	defer debug.SetGCPercent(debug.SetGCPercent(40))
	v, err := a.viewerOf(ctx, in, how)
	if err != nil {
		return err
	}
	defer v.Close()
	a.progress.Stop() // from here on, the page shows it

	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	var fragment string
	if how.atRequest {
		fragment, err = v.RequestFragment(ctx, how.request)
		if err != nil {
			return err
		}
	}
	site := v.Start(ctx, listener)
	fmt.Fprintln(w, site.Link()+fragment)
	if how.browser {
		go func() { a.warnAll(site.OpenBrowser(fragment)) }()
	}
	return site.Wait(ctx)
}

func (a *app) viewerOf(ctx context.Context, in session.Sessions, how viewing) (*viewer.Server, error) {
	if len(in) == 1 || how.atRequest {
		return viewer.New(ctx, in.Recordings())
	}
	groups, _, warnings := compare.Groups(in[0], in[1])
	a.warnAll(warnings)
	var pairs []compare.Pair
	for _, group := range groups {
		pairs = append(pairs, group.Pairs()[:len(group.New)]...)
	}
	return viewer.NewComparing(ctx, pairs)
}

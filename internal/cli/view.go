package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"
	"time"

	"github.com/pkg/browser"
	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/analysis/request"
	"github.com/goscope/goscope/internal/format/recording"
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
		Action: func(ctx context.Context, cmd *cli.Command) error {
			if _, _, err := net.SplitHostPort(cmd.String("http")); err != nil {
				return usageErrorf(cmd, "-http takes an address such as localhost:8080, not %q", cmd.String("http"))
			}
			if cmd.IsSet("trace-id") {
				id, inputs, err := requestOf(cmd)
				if err != nil {
					return err
				}
				return a.serve(ctx, a.stdout, viewed{inputs, &id}, cmd.String("http"), !cmd.Bool("no-browser"))
			}
			inputs := cmd.Args().Slice()
			if len(inputs) > 2 || len(inputs) == 2 && inputs[0] == recording.Stdin && inputs[1] == recording.Stdin {
				return usageErrorf(cmd, "view takes one input, or an old and a new one, of which only one can be standard input")
			}
			inputs, err := orNewest(inputs)
			if err != nil {
				return err
			}
			return a.view(ctx, a.stdout, inputs, cmd.String("http"), !cmd.Bool("no-browser"))
		},
	}
}

// viewed is one input, or an old and a new one, or a request and any number of them.
type viewed struct {
	inputs  []string
	request *request.ID
}

func (a *app) view(ctx context.Context, w io.Writer, inputs []string, address string, openBrowser bool) error {
	return a.serve(ctx, w, viewed{inputs: inputs}, address, openBrowser)
}

// serve prints its address to w, and serves until it is interrupted.
func (a *app) serve(ctx context.Context, w io.Writer, what viewed, address string, openBrowser bool) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w\nGive -http another address", err)
	}
	defer listener.Close()
	// The index is large and has few pointers, so collecting more often is cheap.
	defer debug.SetGCPercent(debug.SetGCPercent(40))
	return a.withViewer(ctx, what, func(v *viewer.Server) error {
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		bound := listener.Addr().(*net.TCPAddr)
		origin, guard, fragment := originOf(bound), viewer.NewGuard(bound.IP.IsLoopback()), ""
		if what.request != nil {
			found, err := v.Request(ctx, *what.request)
			if err != nil {
				return err
			}
			fragment = fmt.Sprintf("#/request?rec=%d&trace=%s", found.Recordings[0].Index, what.request)
		}
		server := &http.Server{
			Handler: v.Handler(guard), ReadHeaderTimeout: 10 * time.Second,
			BaseContext: func(net.Listener) context.Context { return ctx },
		}
		failed := make(chan error, 1)
		go func() { failed <- server.Serve(listener) }()
		fmt.Fprintln(w, origin+guard.Path()+fragment)
		if openBrowser {
			ticket, revoke := guard.Ticket()
			go a.openBrowser(origin+ticket+fragment, revoke)
		}
		select {
		case err := <-failed:
			return err
		case <-ctx.Done():
			// Requests end with the context, and a browser's spare connections are not worth waiting for.
			soon, cancel := context.WithTimeout(context.WithoutCancel(ctx), 200*time.Millisecond)
			defer cancel()
			_ = server.Shutdown(soon)
			return server.Close()
		}
	})
}

func originOf(address *net.TCPAddr) string {
	host := address.IP.String()
	if name, err := os.Hostname(); err == nil && address.IP.IsUnspecified() {
		host = name
	}
	return "http://" + net.JoinHostPort(host, fmt.Sprint(address.Port))
}

func init() { browser.Stdout, browser.Stderr = io.Discard, io.Discard }

func (a *app) openBrowser(link string, revoke func()) {
	const timeToStart = time.Minute
	time.AfterFunc(timeToStart, revoke)
	if err := browser.OpenURL(link); err != nil {
		revoke()
		a.warn("no browser could be started; open the address yourself")
	}
}

// withViewer opens the inputs for as long as use takes.
func (a *app) withViewer(ctx context.Context, what viewed, use func(*viewer.Server) error) error {
	sides, closeAll, err := a.openAll(what.inputs)
	if err != nil {
		return err
	}
	defer closeAll()
	if what.request != nil {
		sides = [][]*recording.Recording{slices.Concat(sides...)}
	}
	subjects := a.subjectsOf(sides)
	if len(subjects) == 0 {
		return errors.New("no recording in one input has the name of one in the other\nName one recording on each side")
	}
	analyses := &viewerAnalyses{app: a, first: subjects[0].Recording, input: what.inputs[len(what.inputs)-1]}
	v, err := viewer.New(ctx, analyses, subjects)
	if err != nil {
		return fmt.Errorf("%s: %w", subjects[0].Name, err)
	}
	defer v.Close()
	return use(v)
}

func (a *app) subjectsOf(sides [][]*recording.Recording) (subjects []viewer.Subject) {
	if len(sides) == 1 {
		for _, r := range sides[0] {
			subjects = append(subjects, viewer.Subject{Recording: r})
		}
		return subjects
	}
	for _, pair := range (&differ{app: a}).pair(sides[0], sides[1]) {
		subjects = append(subjects, viewer.Subject{Recording: pair[1], Older: pair[0]})
	}
	return subjects
}

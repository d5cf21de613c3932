package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/capture"
	"github.com/goscope/goscope/internal/capture/goflags"
)

func (a *app) buildCommand() *cli.Command {
	return &cli.Command{
		Name:      "build",
		Usage:     "build a program with a sleeping recorder in it, to record it where it is deployed",
		UsageText: "goscope build [-o file] [go build flags] <packages>",
		Description: `Does what 'go build' does, with the same flags. 'goscope attach -pid' and 'goscope top -pid' then
wake the recorder in the running program, and 'goscope run' records the binary from its start.

Examples:
  goscope build -o server ./cmd/server
  CGO_ENABLED=0 GOARCH=arm64 goscope build -trimpath -ldflags=-s ./cmd/server
  GOFLAGS="$(goscope build -goflags)" make`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "o", Usage: "write the binary to `FILE`, as go build does"},
			&cli.BoolFlag{
				Name:  "goflags",
				Usage: "print the setting of GOFLAGS that adds the recorder to any build, and build nothing",
			},
		},
		SkipFlagParsing: true, // the go command's flags must get through as typed
		Action:          a.build,
	}
}

func (a *app) build(ctx context.Context, cmd *cli.Command) error {
	flags, packages, err := takeOwnFlags(cmd)
	switch {
	case errors.Is(err, errHelpWanted):
		return cli.ShowCommandHelp(ctx, cmd.Root(), cmd.Name)
	case err != nil:
		return usageErrorf(cmd, "%v", err)
	case cmd.Bool("goflags") && cmd.NArg() > 1:
		return usageErrorf(cmd, "-goflags builds nothing, so it takes no other flag or package")
	case cmd.Bool("goflags"):
		setting, err := capture.BuildFlag()
		if err == nil {
			_, err = fmt.Fprintln(a.stdout, setting)
		}
		return err
	case cmd.IsSet("o"):
		flags = append(flags, goflags.Flag{Name: "o", Value: cmd.String("o"), Args: []string{"-o", cmd.String("o")}})
	}
	status, err := capture.Build(capture.Options{
		Streams: a.captureStreams(), Command: goflags.Command{Flags: flags, Packages: packages},
		Warn: a.warn, SlowBuild: a.slowBuildNotice(), Progress: a.progress,
	})
	if err == nil && status != 0 {
		return &exitError{status, nil}
	}
	return cmp.Or(mistypedFlag(cmd, flags, err), err)
}

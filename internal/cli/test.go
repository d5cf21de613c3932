package cli

import (
	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/capture"
	"github.com/goscope/goscope/internal/capture/goflags"
	"github.com/goscope/goscope/internal/format/recording"
)

func (a *app) testCommand() *cli.Command {
	return a.recordCommand(&cli.Command{
		Name:      "test",
		Usage:     "record tests or benchmarks, and report where their time went",
		Metadata:  flagValues{"profilers": asStrings(recording.BuiltInProfilers)},
		UsageText: "goscope test [flags] [go build flags] <packages> [go test flags]",
		Description: `Runs 'go test', makes a recording of each package, and prints a report on
standard error. The exit status is that of 'go test': 128+N after signal N,
and 125 when goscope or the build failed.

Examples:
  goscope test ./...
  goscope test ./store -run '^$' -bench Insert
  goscope test -calls ./store ./store -run Insert`,
	}, recorder{parse: goflags.ParseTest, record: capture.Test})
}

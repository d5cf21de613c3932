package cli

import (
	"errors"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/capture"
	"github.com/goscope/goscope/internal/capture/goflags"
	"github.com/goscope/goscope/internal/format/recording"
)

func (a *app) runCommand() *cli.Command {
	return a.recordCommand(&cli.Command{
		Name:      "run",
		Usage:     "build a program, record it, and report where its time went",
		Metadata:  flagValues{"profilers": asStrings(recording.BuiltInProfilers)},
		UsageText: "goscope run [flags] [go build flags] <package | files.go | binary> [program arguments]",
		Description: `Runs a program as 'go run' does, and prints a report on standard error.
A binary must have been made by 'goscope build'.
The exit status is the program's: 128+N after signal N, 0 when -duration
ended it, and 125 when goscope or the build failed.

Examples:
  goscope run ./cmd/indexer input.txt
  goscope run -duration 30s -tags prod ./cmd/server -port 8080
  goscope run -holders-at 500MB ./cmd/indexer input.txt
  goscope run -calls ./... -calls-func parse ./cmd/indexer input.txt
  goscope run -perf -perf-events cpu-clock,page-faults ./cmd/indexer input.txt`,
	}, recorder{parse: parseRun, record: capture.Run})
}

func parseRun(flags goflags.Flags, args []string) (goflags.Command, error) {
	command := goflags.ParseRun(flags, args)
	if len(command.Packages) == 0 {
		return command, errors.New("no package given; for the one in this folder, try 'goscope run .'")
	}
	if _, asked := flags.Lookup("json"); asked {
		return command, errors.New("run has no -json; afterwards, 'goscope report -json' prints the report as JSON")
	}
	return command, nil
}

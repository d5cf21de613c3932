// Package cli is goscope's command line: the only package that prints or
// decides an exit status. Each command has a file of its own.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/progress"
	"github.com/goscope/goscope/internal/capture"
)

const (
	exitFailure = 1
	exitUsage   = 2
	exitGate    = 3
)

// app holds the streams that commands read and write.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	progress       *progress.Line
}

// exitError ends a command with a chosen status. With a nil err, nothing is printed.
type exitError struct {
	status int
	err    error
}

func (e *exitError) Error() string {
	if e.err == nil {
		return fmt.Sprintf("exit status %d", e.status)
	}
	return e.err.Error()
}

func usageErrorf(cmd *cli.Command, format string, args ...any) error {
	mistake := fmt.Sprintf(format, args...)
	return &exitError{exitUsage, fmt.Errorf("%s\nRun '%s -help' for usage", mistake, cmd.FullName())}
}

// Main runs the command line args, whose first element is the program's name,
// and returns the exit status.
func Main(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr, progress: progressOn(stderr)}
	var err error
	if len(args) > 1 && args[1] == capture.HelperCommand {
		err = a.runBuildHelper(args[2:])
	} else {
		err = a.withCompletion(a.root(), args).Run(ctx, args)
	}
	if err == nil {
		return 0
	}
	exit := &exitError{exitFailure, err}
	errors.As(err, &exit)
	if exit.err != nil {
		a.sayf("%v", exit.err)
	}
	return exit.status
}

func (a *app) root() *cli.Command {
	root := &cli.Command{
		Name:      "goscope",
		Usage:     "find out why a Go program is slow",
		UsageText: "goscope <command> [flags] [arguments]",
		Description: `'goscope <command> -help' shows a command's flags, with examples. A flag takes one dash or two.

Examples:
  goscope run ./cmd/indexer input.txt
  goscope view`,
		HideHelpCommand: true,
		Reader:          a.stdin,
		Writer:          a.stdout,
		ErrWriter:       a.stderr,
		ExitErrHandler:  func(context.Context, *cli.Command, error) {},
		Commands: []*cli.Command{
			a.runCommand(),
			a.testCommand(),
			a.buildCommand(),
			a.attachCommand(),
			a.topCommand(),
			a.reportCommand(),
			a.viewCommand(),
			a.profileCommand(),
			a.diffCommand(),
			a.benchCommand(),
			a.exportCommand(),
			a.overheadCommand(),
			a.probeCommand(),
			a.versionCommand(),
			helpCommand(),
		},
		Flags: []cli.Flag{versionFlag()},
		Action: func(_ context.Context, cmd *cli.Command) error {
			if cmd.Bool("version") {
				return a.printVersion(false)
			}
			if !cmd.Args().Present() {
				return usageErrorf(cmd, "no command given; to begin, try 'goscope run ./your/program'")
			}
			return unknownCommand(cmd, cmd.Args().First())
		},
	}
	for _, cmd := range append(root.Commands, root) {
		cmd.OnUsageError = onUsageError
	}
	return root
}

func onUsageError(_ context.Context, cmd *cli.Command, err error, _ bool) error {
	message, _, _ := strings.Cut(err.Error(), ": strconv.") // the rest says it again, in Go's terms
	return usageErrorf(cmd, "%s", message)
}

// sayf prints every message, so that no path or text from an input can control the terminal.
func (a *app) sayf(format string, args ...any) {
	fmt.Fprintln(a.stderr, "goscope:", plaintext.CleanLines(fmt.Sprintf(format, args...)))
}

func (a *app) warn(message string) { a.sayf("warning: %s", message) }

func (a *app) warnAll(warnings []string) {
	for _, warning := range warnings {
		a.warn(warning)
	}
}

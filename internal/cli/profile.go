package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/profile"
	"github.com/goscope/goscope/internal/recording"
	"github.com/goscope/goscope/internal/report"
	"github.com/goscope/goscope/internal/trace"
)

func (a *app) profileCommand() *cli.Command {
	return &cli.Command{
		Name:      "profile",
		Usage:     "show one kind of time by function, or write it as a pprof file",
		ArgsUsage: "[input]",
		Description: `The types are:
  wall     all time, on and off the CPU
  cpu      the CPU samples
  net      waiting for the network
  sync     waiting on channels, select, locks and condition variables
  syscall  in system calls and C
  sched    waiting for a processor, by what made the goroutine runnable

` + inputHelp + `

Examples:
  goscope profile -type wall -group main.main
  goscope profile -type sync -task checkout -o sync.pprof trace.out`,
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "type", Usage: "the `type` of profile: " + join(profile.Types, ", ")},
			&cli.StringFlag{Name: "o", Usage: "write a pprof `file` instead of a table; - is standard output"},
			&cli.IntFlag{Name: "top", Value: 20, Usage: "list `N` functions"},
			&cli.StringFlag{Name: "sort", Value: "flat", Usage: "rank functions by this `time`: flat or cum"},
		}, selectionFlags()...),
		Action: a.profile,
	}
}

func (a *app) profile(ctx context.Context, cmd *cli.Command) error {
	if !cmd.IsSet("type") {
		return usageErrorf(cmd, "profile needs -type, one of %s", join(profile.Types, ", "))
	}
	typ, err := choice(cmd, "type", profile.Types...)
	if err != nil {
		return err
	}
	order, err := choice(cmd, "sort", "flat", "cum")
	if err != nil {
		return err
	}
	s, err := selectionOf(cmd)
	if err != nil {
		return err
	}
	if err := checkOutput(cmd.String("o")); err != nil {
		return err
	}
	var merged *profile.Profile
	_, _, err = a.eachTrace(s.input, func(r *recording.Recording, src trace.Source, read trace.Options) ([]string, error) {
		opts := analysis.ProfileOptions{Read: read, Window: s.window, Type: typ, Filter: s.filter, Runtime: cmd.Bool("runtime")}
		if r.Manifest != nil {
			opts.CPUHz = max(0, r.Manifest.Rates.CPUHz)
		}
		p, err := analysis.Profile(ctx, src, opts)
		if err != nil {
			return nil, err
		}
		if merged == nil {
			merged = p
		} else {
			merged.Add(p)
		}
		return p.Warnings, nil
	})
	switch output := cmd.String("o"); {
	case err != nil:
		return err
	case output == "":
		return report.WriteProfile(a.stdout, merged, terminalOf(a.stdout), cmd.Int("top"), order == "cum")
	case output == "-":
		return merged.WritePprof(a.stdout)
	default:
		var encoded bytes.Buffer
		return errors.Join(merged.WritePprof(&encoded), os.WriteFile(output, encoded.Bytes(), 0o666))
	}
}

// checkOutput guards against 'profile -o trace.out', an easy slip that would destroy a recording.
func checkOutput(name string) error {
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && recording.IsTraceFile(name) {
		return fmt.Errorf("%s is an execution trace, and -o would overwrite it\nGive -o the name of the pprof file to write", name)
	}
	return nil
}

package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/capture/perfrecord"
)

var perfValueFlags = []string{"perf-events", "perf-rate"}

func perfFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: "perf", Usage: "also record with Linux perf, which sees the kernel, C code and every thread"},
		&listFlag{Name: "perf-events", Value: "cpu-clock", Usage: "have perf sample this `LIST` of events from 'perf list'"},
		// The odd rate keeps out of step with Go's profiler and with timers.
		&cli.IntFlag{Name: "perf-rate", Value: 499, Usage: "have perf take `N` samples a second of each event"},
	}
}

func perfOptionsOf(cmd *cli.Command) (perfrecord.Options, error) {
	opts := perfrecord.Options{Events: strings.TrimSpace(cmd.String("perf-events")), Hz: cmd.Int("perf-rate")}
	implied := !cmd.IsSet("perf") && slices.ContainsFunc(perfValueFlags, cmd.IsSet)
	switch {
	case !cmd.Bool("perf") && !implied:
		return perfrecord.Options{}, nil
	case opts.Events == "":
		return opts, errors.New("-perf-events needs an event, such as cpu-clock")
	case opts.Hz < 1 || opts.Hz > 100_000:
		return opts, errors.New("-perf-rate must be from 1 to 100000")
	}
	return opts, nil
}

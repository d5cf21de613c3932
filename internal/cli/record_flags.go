package cli

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/capture"
	"github.com/goscope/goscope/internal/capture/perfrecord"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/lab/plan"
)

// The flags that choose what is recorded, which several commands share.

var rateFlagNames = []string{"cpu-rate", "mem-rate", "block-rate", "mutex-rate"}

func folderFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "o", Usage: "record into `DIR`, which must be new or empty", DefaultText: "a new folder under .goscope",
	}
}

func rateFlags(category string) []cli.Flag {
	rates := plan.DefaultRates
	return []cli.Flag{
		&cli.IntFlag{Category: category, Name: "cpu-rate", Value: rates.CPUHz, Usage: "take `N` CPU samples a second"},
		&cli.IntFlag{
			Category: category, Name: "mem-rate", Value: rates.MemBytes,
			Usage: "sample one allocation in `N` bytes",
		},
		&cli.IntFlag{
			Category: category, Name: "block-rate", Value: rates.BlockNanos,
			Usage: "sample one blocking event in `N` nanoseconds blocked",
		},
		&cli.IntFlag{
			Category: category, Name: "mutex-rate", Value: rates.MutexFraction,
			Usage: "sample one in `N` contended locks",
		},
	}
}

func profilersFlag() cli.Flag {
	return &listFlag{
		Name: "profilers", Value: "all",
		Usage: "record this `LIST` of " + join(recording.Profilers, ", ") + "; no-trace and the like take one away",
	}
}

func profilingOf(cmd *cli.Command) (p capture.Profiling, err error) {
	// Above this, the timer's signals would leave the program no time to run.
	const mostHz, shortestPeriod = 10_000, 100 * time.Millisecond
	for _, flag := range rateFlagNames {
		if n := cmd.Int(flag); n < 1 || n > math.MaxInt32 {
			return p, fmt.Errorf("-%s must be from 1 to %d; to turn a profiler off, use -profilers", flag,
				math.MaxInt32)
		}
	}
	p.Rates = recording.Rates{
		CPUHz: cmd.Int("cpu-rate"), MemBytes: cmd.Int("mem-rate"),
		BlockNanos: cmd.Int("block-rate"), MutexFraction: cmd.Int("mutex-rate"),
	}
	if p.Rates.CPUHz > mostHz {
		return p, fmt.Errorf("-cpu-rate must be at most %d", mostHz)
	}
	p.Period = cmd.Duration("period")
	if cmd.IsSet("period") && p.Period < shortestPeriod {
		return p, fmt.Errorf("-period must be at least %v", shortestPeriod)
	}
	p.Profilers, err = recording.ParseProfilers(cmd.String("profilers"))
	return p, err
}

func maxSizeOf(cmd *cli.Command) (int64, error) {
	size, err := humanize.ParseBytes(cmd.String("max-size"))
	if err != nil || size < humanize.MByte {
		return 0, fmt.Errorf("-max-size takes a size of at least 1MB, such as 500MB, not %q", cmd.String("max-size"))
	}
	return int64(min(size, math.MaxInt64)), nil
}

func callFlags() []cli.Flag {
	return []cli.Flag{
		&listFlag{
			Name:  "calls",
			Usage: "count and time every call in these `PACKAGES`, such as main,./store/...,encoding/json",
		},
		&cli.StringFlag{Name: "calls-func", Usage: "with -calls, only the functions that match this `regexp`"},
		&cli.DurationFlag{
			Name: "calls-min", Usage: "with -calls, keep single calls that take `D` or more for the timeline",
			Value: 20 * time.Microsecond,
		},
	}
}

func callTracingOf(cmd *cli.Command) (capture.CallTracing, error) {
	c := capture.CallTracing{Func: cmd.String("calls-func"), KeepFrom: cmd.Duration("calls-min")}
	c.Patterns = strings.FieldsFunc(cmd.String("calls"), func(r rune) bool { return r == ',' })
	for i, pattern := range c.Patterns {
		c.Patterns[i] = strings.TrimSpace(pattern)
	}
	if len(c.Patterns) == 0 && (cmd.IsSet("calls") || cmd.IsSet("calls-func") || cmd.IsSet("calls-min")) {
		return c, errors.New("-calls must name the packages whose calls to record, such as -calls main")
	}
	if c.KeepFrom < 0 {
		return c, errors.New("-calls-min cannot be negative")
	}
	if c.Func != "" {
		pattern, err := functionPattern(c.Func)
		if err != nil {
			return c, fmt.Errorf("-calls-func: %w", err)
		}
		c.Func = pattern.String()
	}
	return c, nil
}

func perfFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{
			Name: "perf", Usage: "also record with Linux perf, which sees the kernel, C code and every thread",
		},
		&listFlag{
			Name: "perf-events", Value: "cpu-clock",
			Usage: "have perf sample this `LIST` of events from 'perf list'",
		},
		// The odd rate keeps out of step with Go's profiler and with timers.
		&cli.IntFlag{Name: "perf-rate", Value: 499, Usage: "have perf take `N` samples a second of each event"},
	}
}

func perfOptionsOf(cmd *cli.Command) (perfrecord.Options, error) {
	opts := perfrecord.Options{Events: strings.TrimSpace(cmd.String("perf-events")), Hz: cmd.Int("perf-rate")}
	implied := !cmd.IsSet("perf") && (cmd.IsSet("perf-events") || cmd.IsSet("perf-rate"))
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

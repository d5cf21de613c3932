package cli

import (
	"math"
	"slices"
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

func defaultRates() recording.Rates {
	rates := plan.DefaultRates
	return recording.Rates{
		CPUHz: rates.CPUHz, MemBytes: rates.MemBytes, BlockNanos: rates.BlockNanos, MutexFraction: rates.MutexFraction,
	}
}

func profilersFlag(all []recording.FileKind) cli.Flag {
	return &listFlag{
		Name: "profilers", Value: "all",
		Usage: "record this `LIST` of " + join(all, ", ") + "; no-trace and the like take one away",
	}
}

func (f *flagReader) profiling() capture.Profiling {
	// Above this, the timer's signals would leave the program no time to run.
	const mostHz, shortestPeriod = 10_000, 100 * time.Millisecond
	for _, flag := range rateFlagNames {
		f.refuse(f.Int(flag) < 1 || f.Int(flag) > math.MaxInt32,
			"-%s must be from 1 to %d; to turn a profiler off, use -profilers", flag, math.MaxInt32)
	}
	f.refuse(f.Int("cpu-rate") > mostHz, "-cpu-rate must be at most %d", mostHz)
	f.refuse(f.IsSet("period") && f.Duration("period") < shortestPeriod, "-period must be at least %v", shortestPeriod)
	return capture.Profiling{
		Rates: recording.Rates{
			CPUHz: f.Int("cpu-rate"), MemBytes: f.Int("mem-rate"),
			BlockNanos: f.Int("block-rate"), MutexFraction: f.Int("mutex-rate"),
		},
		Period: f.Duration("period"), Profilers: f.profilers(recording.BuiltInProfilers), Perf: f.perfOptions(),
		HoldersAt: f.holdersAt(), HoldersOfAnySize: f.namesProfiler(string(recording.KindHolders)),
	}
}

func (f *flagReader) namesProfiler(name string) bool {
	return slices.Contains(recording.ProfilerNames(f.String("profilers")), name)
}

func (f *flagReader) holdersAt() int64 {
	f.refuse(f.IsSet("holders-at") && f.namesProfiler("no-holders"),
		"-holders-at asks for what -profilers no-holders turns off")
	return f.size("holders-at")
}

func (f *flagReader) profilers(all []recording.FileKind) []recording.FileKind {
	kinds, err := recording.ParseProfilers(f.String("profilers"), all)
	f.refuse(err != nil, "%v", err)
	return kinds
}

func (f *flagReader) maxSize() int64 {
	size, err := humanize.ParseBytes(f.String("max-size"))
	f.refuse(err != nil || size < humanize.MByte,
		"-max-size takes a size of at least 1MB, such as 500MB, not %q", f.String("max-size"))
	return int64(min(size, math.MaxInt64))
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

func (f *flagReader) callTracing() capture.CallTracing {
	c := capture.CallTracing{KeepFrom: f.Duration("calls-min")}
	c.Patterns = slices.DeleteFunc(commaList(f.Command, "calls"), func(pattern string) bool { return pattern == "" })
	f.refuse(len(c.Patterns) == 0 && (f.IsSet("calls") || f.IsSet("calls-func") || f.IsSet("calls-min")),
		"-calls must name the packages whose calls to record, such as -calls main")
	f.refuse(c.KeepFrom < 0, "-calls-min cannot be negative")
	if pattern := f.functions("calls-func"); pattern != nil {
		c.Func = pattern.String()
	}
	return c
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

func (f *flagReader) perfOptions() perfrecord.Options {
	implied := !f.IsSet("perf") && (f.IsSet("perf-events") || f.IsSet("perf-rate"))
	if !f.Bool("perf") && !implied {
		return perfrecord.Options{}
	}
	opts := perfrecord.Options{Events: strings.TrimSpace(f.String("perf-events")), Hz: f.Int("perf-rate")}
	f.refuse(opts.Events == "", "-perf-events needs an event, such as cpu-clock")
	f.refuse(opts.Hz < 1 || opts.Hz > 100_000, "-perf-rate must be from 1 to 100000")
	return opts
}

package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/capture"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/lab/plan"
)

var rateFlagNames = []string{"cpu-rate", "mem-rate", "block-rate", "mutex-rate"}

func rateFlags(category string) []cli.Flag {
	rates := plan.DefaultRates
	return []cli.Flag{
		&cli.IntFlag{Category: category, Name: "cpu-rate", Value: rates.CPUHz, Usage: "take `N` CPU samples a second"},
		&cli.IntFlag{Category: category, Name: "mem-rate", Value: rates.MemBytes, Usage: "sample one allocation in `N` bytes"},
		&cli.IntFlag{Category: category, Name: "block-rate", Value: rates.BlockNanos, Usage: "sample one blocking event in `N` nanoseconds blocked"},
		&cli.IntFlag{Category: category, Name: "mutex-rate", Value: rates.MutexFraction, Usage: "sample one in `N` contended locks"},
	}
}

func profilersFlag() cli.Flag {
	return &listFlag{Name: "profilers", Value: "all", Usage: "record this `LIST` of " + join(recording.Profilers, ", ") + "; no-trace and the like take one away"}
}

func profilersOf(cmd *cli.Command) ([]recording.FileKind, error) {
	names := strings.FieldsFunc(cmd.String("profilers"), func(r rune) bool { return strings.ContainsRune(",+ ", r) })
	on := map[recording.FileKind]bool{}
	for i, name := range names {
		bare, remove := strings.CutPrefix(name, "no-")
		kind := recording.FileKind(bare)
		if bare == "mem" || bare == "allocs" { // as 'goscope overhead' and net/http/pprof call it
			kind = recording.KindHeap
		}
		if name != "all" && !slices.Contains(recording.Profilers, kind) {
			return nil, fmt.Errorf("-profilers %q is not one of %s, all", name, join(recording.Profilers, ", "))
		}
		if name == "all" || remove && i == 0 {
			for _, kind := range recording.Profilers {
				on[kind] = true
			}
		}
		on[kind] = !remove
	}
	chosen := slices.DeleteFunc(slices.Clone(recording.Profilers), func(kind recording.FileKind) bool { return !on[kind] })
	if len(chosen) == 0 {
		return nil, errors.New("-profilers leaves nothing to record")
	}
	return chosen, nil
}

func profilingOf(cmd *cli.Command) (p capture.Profiling, err error) {
	// Above this, the timer's signals would leave the program no time to run.
	const mostHz, shortestPeriod = 10_000, 100 * time.Millisecond
	for _, flag := range rateFlagNames {
		if n := cmd.Int(flag); n < 1 || n > math.MaxInt32 {
			return p, fmt.Errorf("-%s must be from 1 to %d; to turn a profiler off, use -profilers", flag, math.MaxInt32)
		}
	}
	p.Rates = recording.Rates{CPUHz: cmd.Int("cpu-rate"), MemBytes: cmd.Int("mem-rate"), BlockNanos: cmd.Int("block-rate"), MutexFraction: cmd.Int("mutex-rate")}
	if p.Rates.CPUHz > mostHz {
		return p, fmt.Errorf("-cpu-rate must be at most %d", mostHz)
	}
	p.Period = cmd.Duration("period")
	if cmd.IsSet("period") && p.Period < shortestPeriod {
		return p, fmt.Errorf("-period must be at least %v", shortestPeriod)
	}
	p.Profilers, err = profilersOf(cmd)
	return p, err
}

func maxSizeOf(cmd *cli.Command) (int64, error) {
	size, err := humanize.ParseBytes(cmd.String("max-size"))
	if err != nil || size < humanize.MByte {
		return 0, fmt.Errorf("-max-size takes a size of at least 1MB, such as 500MB, not %q", cmd.String("max-size"))
	}
	return int64(min(size, math.MaxInt64)), nil
}

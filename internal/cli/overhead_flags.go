package cli

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/lab/machine"
	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/lab/plan"
)

func overheadSettingsOf(cmd *cli.Command) (s plan.Settings, err error) {
	for _, flag := range []string{"cpu-rate", "mem-rate", "block-rate", "mutex-rate", "runs"} {
		if cmd.IsSet(flag) && cmd.Int(flag) < 1 {
			return s, usageErrorf(cmd, "-%s must be at least 1", flag)
		}
	}
	for _, flag := range []string{"budget", "duration", "period"} {
		if cmd.IsSet(flag) && cmd.Duration(flag) <= 0 {
			return s, usageErrorf(cmd, "-%s must be above 0", flag)
		}
	}
	s = plan.Settings{
		Rates:  plan.Rates{CPUHz: cmd.Int("cpu-rate"), MemBytes: cmd.Int("mem-rate"), BlockNanos: cmd.Int("block-rate"), MutexFraction: cmd.Int("mutex-rate")},
		Period: cmd.Duration("period"), Load: cmd.Duration("duration"), Runs: cmd.Int("runs"), Perf: cmd.Bool("perf"), Toolchains: commaList(cmd, "toolchain"),
	}
	if cmd.IsSet("budget") {
		s.Budget = cmd.Duration("budget")
	}
	for i, version := range s.Toolchains {
		if strings.HasPrefix(version, "1.") {
			s.Toolchains[i] = "go" + version
		}
	}
	s.Method, err = choice(cmd, "method", overhead.Slices, overhead.LongRuns)
	if err != nil {
		return s, err
	}
	s.Precision, err = percentFlag(cmd, "precision")
	if err != nil {
		return s, err
	}
	s.GC.Ballast, err = memoryFlag(cmd, "ballast")
	if err != nil {
		return s, err
	}
	s.GC.MemoryCap, err = memoryFlag(cmd, "gc-off")
	if err != nil {
		return s, err
	}
	if s.GC.MemoryCap != 0 && s.GC.MemoryCap <= s.GC.Ballast {
		return s, usageErrorf(cmd, "-gc-off must be larger than -ballast")
	}
	return s, nil
}

func commaList(cmd *cli.Command, flag string) []string {
	if !cmd.IsSet(flag) {
		return nil
	}
	values := strings.Split(cmd.String(flag), ",")
	for i := range values {
		values[i] = strings.TrimSpace(values[i])
	}
	return values
}

// choicesOrAll is choices for a flag that may be absent, and also takes "all".
func choicesOrAll[T ~string](cmd *cli.Command, flag string, allowed ...T) ([]T, error) {
	if !cmd.IsSet(flag) {
		return nil, nil
	}
	chosen, err := choices(cmd, flag, slices.Concat(allowed, []T{"all"})...)
	if slices.Contains(chosen, "all") {
		return allowed, nil
	}
	return chosen, err
}

// percentFlag insists on the sign, since 0.05 could mean either of two things.
func percentFlag(cmd *cli.Command, flag string) (float64, error) {
	number, hasSign := strings.CutSuffix(cmd.String(flag), "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil || percent < 0 || math.IsNaN(percent) || math.IsInf(percent, 0) || !hasSign && percent != 0 {
		return 0, usageErrorf(cmd, "-%s %q is not a percentage such as 5%%", flag, cmd.String(flag))
	}
	return percent / 100, nil
}

func memoryFlag(cmd *cli.Command, flag string) (int64, error) {
	if !cmd.IsSet(flag) {
		return 0, nil
	}
	size, err := humanize.ParseBytes(cmd.String(flag))
	if err != nil || size == 0 {
		return 0, usageErrorf(cmd, "-%s %q is not a size such as 64MB", flag, cmd.String(flag))
	}
	// Two processes live at once, and a ballast lets each heap grow to twice its size.
	const assumedFree, share = 8 << 30, 5
	if most := uint64(cmp.Or(machine.This().FreeMemory(), assumedFree) / share); size > most {
		return 0, usageErrorf(cmd, "-%s %s could exhaust this machine's memory; the most is %s", flag, cmd.String(flag), units.Bytes(most))
	}
	return int64(size), nil
}

func concurrencyFlag(cmd *cli.Command) ([]int, error) {
	const most = 1 << 20
	var levels []int
	for _, text := range commaList(cmd, "concurrency") {
		n, err := strconv.Atoi(text)
		if err != nil || n < 1 || n > most {
			return nil, usageErrorf(cmd, "-concurrency %q is not a number from 1 to %s", text, units.Count(most))
		}
		levels = append(levels, n)
	}
	return levels, nil
}

func shardFlag(cmd *cli.Command) (index, count int, err error) {
	if !cmd.IsSet("shard") {
		return 1, 1, nil
	}
	before, after, _ := strings.Cut(cmd.String("shard"), "/")
	index, indexErr := strconv.Atoi(before)
	count, countErr := strconv.Atoi(after)
	if indexErr != nil || countErr != nil || index < 1 || index > count {
		return 0, 0, usageErrorf(cmd, "-shard %q is not of the form i/n, with i from 1 to n", cmd.String("shard"))
	}
	return index, count, nil
}

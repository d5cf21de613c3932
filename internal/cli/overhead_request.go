package cli

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/lab"
	"github.com/goscope/goscope/internal/lab/measure"
	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/lab/plan"
)

// planFlags returns the names of the flags whose effect a saved plan records.
func planFlags(cmd *cli.Command) (names []string) {
	planning := []string{overheadWhat, overheadRates, overheadHow}
	for _, flag := range cmd.Flags {
		f, ok := flag.(cli.CategorizableFlag)
		if name := flag.Names()[0]; ok && name != "dsn" && slices.Contains(planning, f.GetCategory()) {
			names = append(names, name)
		}
	}
	return names
}

func overheadRequestOf(f *flagReader) measure.Request {
	f.refuseWith("config", "workload", "bench", "profilers", "concurrency", "json-file", "sweep", "duration")
	f.refuseWith("sweep", "budget", "precision", "perf", "fail-above")
	f.refuseWith("resume", "o")
	method := choice(f, "method", overhead.Slices, overhead.LongRuns)
	r := measure.Request{
		Settings: plan.Settings{
			Rates: plan.Rates{
				CPUHz: f.count("cpu-rate"), MemBytes: f.count("mem-rate"),
				BlockNanos: f.count("block-rate"), MutexFraction: f.count("mutex-rate"),
			},
			Period: f.duration("period"), Budget: f.duration("budget"), Load: f.duration("duration"),
			Runs: f.count("runs"), Precision: f.percent("precision"), Method: method, Perf: f.Bool("perf"),
			Toolchains: toolchainsOf(f),
			GC:         overhead.GCControl{Ballast: f.size("ballast"), MemoryCap: f.size("gc-off")},
		},
		Workloads: choicesOrAll(f, "workload", lab.Workloads...), Needed: commaList(f.Command, "workload"),
		Profilers: commaList(f.Command, "profilers"), Concurrency: concurrencyOf(f), JSONFile: f.text("json-file"),
		Packages: f.Args().Slice(),
		Sweeps:   choicesOrAll(f, "sweep", plan.Sweeps...), Steps: commaList(f.Command, "steps"),
		Config: f.text("config"), DSN: f.String("dsn"),
		Output: f.String("o"), Resume: f.text("resume"), SamePlan: slices.ContainsFunc(planFlags(f.Command), f.IsSet),
	}
	if f.IsSet("bench") {
		r.Bench = cmp.Or(f.String("bench"), ".")
	}
	r.Shard, r.Shards = shardOf(f)
	return r
}

func toolchainsOf(f *flagReader) []string {
	versions := commaList(f.Command, "toolchain")
	for i, version := range versions {
		if strings.HasPrefix(version, "1.") {
			versions[i] = "go" + version
		}
	}
	return versions
}

func concurrencyOf(f *flagReader) (levels []int) {
	const most = 1 << 20
	for _, text := range commaList(f.Command, "concurrency") {
		n, err := strconv.Atoi(text)
		f.refuse(err != nil || n < 1 || n > most,
			"-concurrency %q is not a number from 1 to %s", text, units.Count(most))
		levels = append(levels, n)
	}
	return levels
}

func shardOf(f *flagReader) (index, count int) {
	before, after, _ := strings.Cut(cmp.Or(f.text("shard"), "1/1"), "/")
	index, indexErr := strconv.Atoi(before)
	count, countErr := strconv.Atoi(after)
	f.refuse(indexErr != nil || countErr != nil || index < 1 || index > count,
		"-shard %q is not of the form i/n, with i from 1 to n", f.String("shard"))
	return index, count
}

package lab

import (
	"context"
	"math"
	"time"

	"github.com/goscope/goscope/internal/lab/harness"
	"github.com/goscope/goscope/internal/lab/overhead"
)

// The sides, as indices.
const (
	baseline = iota
	treated
)

type (
	configs [2]harness.Config
	reports [2]harness.Report
)

// configs says what each side is to do. The two differ in the treatment, and in what follows from the pilot.
func (l *Lab) configs(c overhead.Comparison, load time.Duration) configs {
	w, on := c.Workload, c.Profilers
	common := harness.Config{
		Concurrency: max(c.Concurrency, 1),
		Load:        load,
		Profilers:   harness.Profilers{Period: on.Period},
		Ballast:     c.GC.Ballast,
		MemoryCap:   c.GC.MemoryCap,
		JSONFile:    w.JSONFile,
		Big:         w.Name == "json-big",
		Goroutines:  w.Goroutines,
		Stacks:      w.Stacks,
	}
	if w.Package != "" {
		common.Benchmark = w.Name
	}
	if needsDatabase(w) {
		common.DSN = l.options.DSN
		if l.cluster != nil {
			common.DSN = l.cluster.dsn()
		}
	}
	if c.Method != overhead.LongRuns {
		common.Slice = slice
		// A query would go on sleeping while its client is frozen.
		common.Yields = needsDatabase(w)
		if common.Yields {
			common.Slice = yieldedSlice
		}
	}

	both := configs{common, common}
	both[treated].Slowdown = c.Slowdown
	both[treated].Profilers = harness.Profilers{
		CPUHz: on.CPUHz, MemBytes: on.MemBytes, BlockNanos: on.BlockNanos, MutexFraction: on.MutexFraction,
		Goroutine: on.Goroutine, Trace: on.Trace, Flight: on.Flight, Period: on.Period,
	}
	latest, known := l.latest[pilotKey(c)]
	if known && c.GC.EqualPacing {
		both[baseline].Allowance, both[treated].Allowance = l.pacing[c].allowances(latest, c.GC)
	}
	if w.Package != "" {
		for side := range both {
			both[side].Iterations = iterations(latest[side], load, both[side].Slowdown)
		}
	}
	return both
}

// pilotKey is the same for comparisons that can learn from each other's runs.
func pilotKey(c overhead.Comparison) overhead.Comparison {
	c.GC.EqualPacing = false
	return c
}

// pilot finds out what configs must know and no earlier pair has shown: how
// long a benchmark's iteration takes, and how much an operation allocates.
func (l *Lab) pilot(ctx context.Context, c overhead.Comparison) error {
	const load = 300 * time.Millisecond
	isBenchmark := c.Workload.Package != ""
	key := pilotKey(c)
	if _, known := l.latest[key]; known || !isBenchmark && !c.GC.EqualPacing {
		return nil
	}
	for {
		both := l.configs(key, load)
		r, err := l.measure(ctx, key, both, unobserved)
		if err != nil {
			delete(l.latest, key)
			return err
		}
		l.latest[key] = r
		enough := func(side int) bool { return r[side].Span >= load/4 || both[side].Iterations >= maxIterations }
		if enough(baseline) && enough(treated) {
			return nil
		}
	}
}

// maxIterations is where package testing stops too.
const maxIterations = 1_000_000_000

// iterations is how often a benchmark must run to fill the load, going by an earlier run.
func iterations(earlier harness.Report, load time.Duration, slowdown float64) int {
	if earlier.Ops == 0 {
		return 1
	}
	const maxGrowth = 1000 // a few iterations may all have been easy ones
	growth := min(float64(load)/float64(max(earlier.Span, 1)), maxGrowth)
	counted := max(math.Round(float64(earlier.Ops)*growth), 1)
	return int(min(math.Round(counted*(1+slowdown)), maxIterations))
}

func runOf(r harness.Report) overhead.Run {
	return overhead.Run{
		GoVersion: r.GoVersion, GOMAXPROCS: r.GOMAXPROCS,
		Ops: r.Ops, Wall: r.Wall, User: r.User, Sys: r.Sys, P50: r.P50, P99: r.P99,
		Allocs: r.Allocs, AllocBytes: r.AllocBytes,
		GCCycles: r.GCCycles, GCPause: r.GCPause, OtherPause: r.OtherPause,
		HeapGoal: r.HeapGoal, LiveHeap: r.Reachable, PeakRSS: r.PeakRSS, OffHeap: r.OffHeap,
		Collections: r.Collections, ProfileBytes: r.ProfileBytes, CollectTime: r.CollectTime,
	}
}

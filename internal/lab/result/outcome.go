package result

import (
	"math"
	"slices"
	"time"

	moremath "github.com/aclements/go-moremath/stats"

	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/lab/plan"
	"github.com/goscope/goscope/internal/lab/stats"
	"github.com/goscope/goscope/internal/lab/store"
)

const (
	fewestPairs = 3
	// fewestLongRuns is the least with which benchstat's test can find a difference.
	fewestLongRuns = 4
)

// metric is one figure of a run.
type metric func(overhead.Run) float64

// WallPerOp is the figure that verdicts are about, in nanoseconds.
func WallPerOp(r overhead.Run) float64 { return perOp(r.Wall, r) }

// CPUPerOp is user and system time, in nanoseconds.
func CPUPerOp(r overhead.Run) float64 { return perOp(r.User+r.Sys, r) }

func gcCycles(r overhead.Run) float64    { return perOp(r.GCCycles, r) }
func collectTime(r overhead.Run) float64 { return float64(r.CollectTime) }
func otherPause(r overhead.Run) float64  { return float64(r.OtherPause) }
func profileRate(r overhead.Run) float64 { return float64(r.ProfileBytes) / r.Wall.Seconds() }
func collections(r overhead.Run) float64 { return float64(r.Collections) }

func perOp[N ~int64 | float64](n N, r overhead.Run) float64 { return float64(n) / float64(r.Ops) }

func values(runs []overhead.Run, of metric) []float64 {
	v := make([]float64, len(runs))
	for i, r := range runs {
		v[i] = of(r)
	}
	return v
}

func mean(runs []overhead.Run, of metric) float64 { return moremath.Mean(values(runs, of)) }

// PreciseEnough reports whether a series of a job may stop before its budget is spent.
func PreciseEnough(j plan.Job, s *store.Series) bool {
	return j.Precision > 0 && j.Method == overhead.Slices && s.Runs() >= fewestPairs &&
		stats.PairedLogRatio(values(s.Baseline, WallPerOp), values(s.Treated, WallPerOp)).Precise(j.Precision)
}

// outcomeOf leaves the verdict to judge, which knows the other outcomes.
func outcomeOf(m *store.Measurement, s *store.Series, alpha float64) Outcome {
	method := m.Job.Method
	o := Outcome{Runs: s.Runs(), StoppedEarly: s.Ending == store.Precise, Verdict: TooFewRuns}
	o.Wall, o.P = compare(method, s, alpha, WallPerOp)
	o.CPU, _ = compare(method, s, alpha, CPUPerOp)
	o.P50, _ = compare(method, s, alpha, func(r overhead.Run) float64 { return float64(r.P50) })
	o.P99, _ = compare(method, s, alpha, func(r overhead.Run) float64 { return float64(r.P99) })
	if o.P != nil && method == overhead.LongRuns {
		o.BenchstatP = new(stats.BenchstatP(values(s.Baseline, WallPerOp), values(s.Treated, WallPerOp)))
	}
	if !m.TimesOnly {
		o.Baseline, o.Treated = sideOf(s.Baseline), sideOf(s.Treated)
	}
	if m.Job.Profilers.Name != plan.None {
		o.Profiler = costOf(m, s)
	}
	return o
}

// compare returns no time if some run did not measure it, and no p-value if there are too few runs.
func compare(method overhead.Method, s *store.Series, alpha float64, of metric) (t *Time, p *float64) {
	baseline, treated := values(s.Baseline, of), values(s.Treated, of)
	if s.Runs() == 0 || slices.Min(baseline) <= 0 || slices.Min(treated) <= 0 {
		return nil, nil
	}
	// With each method's own kind of mean, the change is the ratio of the two times shown.
	center, estimate, fewest := moremath.GeoMean, stats.PairedLogRatio, fewestPairs
	if method == overhead.LongRuns {
		center, estimate, fewest = moremath.Mean, stats.LogRatioOfMeans, fewestLongRuns
	}
	t = &Time{Baseline: center(baseline), Treated: center(treated)}
	if s.Runs() < fewest {
		return t, nil
	}
	e := estimate(baseline, treated).At(alpha)
	if s.Ending == store.Precise {
		e = e.StoppedEarly()
	}
	low, high := e.Interval()
	t.Change = &Change{math.Expm1(e.Value), math.Expm1(low), math.Expm1(high)}
	return t, new(e.P())
}

func sideOf(runs []overhead.Run) *Side {
	return &Side{
		User:       mean(runs, func(r overhead.Run) float64 { return perOp(r.User, r) }),
		Sys:        mean(runs, func(r overhead.Run) float64 { return perOp(r.Sys, r) }),
		Allocs:     mean(runs, func(r overhead.Run) float64 { return perOp(r.Allocs, r) }),
		AllocBytes: mean(runs, func(r overhead.Run) float64 { return perOp(r.AllocBytes, r) }),
		GCCycles:   mean(runs, gcCycles),
		GCPause:    mean(runs, func(r overhead.Run) float64 { return perOp(r.GCPause, r) }),
		HeapGoal:   int64(mean(runs, func(r overhead.Run) float64 { return float64(r.HeapGoal) })),
		PeakRSS:    int64(mean(runs, func(r overhead.Run) float64 { return float64(r.PeakRSS) })),
	}
}

func costOf(m *store.Measurement, s *store.Series) *Cost {
	c := &Cost{BytesPerSecond: mean(s.Treated, profileRate)}
	if m.TimesOnly {
		c.BytesPerSecond *= float64(m.Job.Concurrency) // the study adds up the time of all goroutines
		return c
	}
	c.Memory = new(int64(profilerMemory(s)))
	if n := mean(s.Treated, collections); n > 0 {
		c.CollectTime = time.Duration(mean(s.Treated, collectTime) / n)
		c.Pause = time.Duration(collectionPause(s))
	}
	return c
}

// profilerMemory is how many more bytes the treated side holds, on the heap and off it.
func profilerMemory(s *store.Series) float64 {
	return excess(s, func(r overhead.Run) float64 { return float64(r.LiveHeap + r.OffHeap) })
}

// collectionPause is the nanoseconds for which a collection stops the world.
func collectionPause(s *store.Series) float64 {
	return excess(s, otherPause) / max(1, mean(s.Treated, collections))
}

func excess(s *store.Series, of metric) float64 {
	if s.Runs() == 0 {
		return 0
	}
	return max(0, mean(s.Treated, of)-mean(s.Baseline, of))
}

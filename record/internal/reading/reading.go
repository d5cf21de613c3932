// Package reading reads every runtime metric, and writes it as a line of metrics.jsonl.
package reading

import (
	"runtime/metrics"
	"slices"
	"time"
)

// Reading is all metrics at one time.
type Reading struct {
	Time    time.Time
	Process Process
	samples []metrics.Sample
}

// Process is what the system tells of this process.
type Process struct {
	CPUTime time.Duration
	RSS     int64
}

// ProcessStart is as near to it as Go code gets. It tells this process's recordings from another's.
var ProcessStart = time.Now().UTC()

// Take reads the metrics that this release of Go has.
func Take() *Reading { return new(Reading).Retake() }

// Retake overwrites the reading. After the first time, it allocates nothing.
func (r *Reading) Retake() *Reading {
	if r.samples == nil {
		all := metrics.All()
		r.samples = make([]metrics.Sample, len(all))
		for i, description := range all {
			r.samples[i].Name = description.Name
		}
	}
	metrics.Read(r.samples)
	r.Time, r.Process = time.Now(), ThisProcess()
	return r
}

func (r *Reading) value(name string) metrics.Value {
	i := slices.IndexFunc(r.samples, func(s metrics.Sample) bool { return s.Name == name })
	if i < 0 {
		return metrics.Value{}
	}
	return r.samples[i].Value
}

// Integer returns a metric, or 0 if there is no such integer.
func (r *Reading) Integer(name string) uint64 {
	if v := r.value(name); v.Kind() == metrics.KindUint64 {
		return v.Uint64()
	}
	return 0
}

// AtLeast returns a time that a share of what a histogram gained since an earlier reading did not stay below.
func (r *Reading) AtLeast(name string, earlier *Reading, quantile float64) time.Duration {
	if r.value(name).Kind() != metrics.KindFloat64Histogram {
		return 0
	}
	now, before := r.value(name).Float64Histogram(), earlier.value(name).Float64Histogram()
	var total, seen uint64
	for i, count := range now.Counts {
		total += count - before.Counts[i]
	}
	for i, count := range now.Counts {
		seen += count - before.Counts[i]
		if seen > 0 && float64(seen) >= quantile*float64(total) {
			return time.Duration(max(now.Buckets[i], 0) * float64(time.Second))
		}
	}
	return 0
}

// Package reading reads every runtime metric, and writes it as a line of metrics.jsonl.
package reading

import (
	"encoding/json"
	"math"
	"runtime/metrics"
	"strconv"
	"time"
)

// Reading is all metrics at one time.
type Reading struct {
	Time    time.Time
	Process Process
	values  map[string]metrics.Value
}

// Process is what the system tells of this process.
type Process struct {
	CPUTime *time.Duration `json:"cpu_time_ns,omitempty"`
	RSS     int64          `json:"rss_bytes,omitempty"`
}

// ProcessStart is as near to it as Go code gets. It tells this process's recordings from another's.
var ProcessStart = time.Now().UTC()

// Take reads the metrics that this release of Go has.
func Take() *Reading {
	all := metrics.All()
	samples := make([]metrics.Sample, len(all))
	for i, description := range all {
		samples[i].Name = description.Name
	}
	metrics.Read(samples)
	r := &Reading{Time: time.Now(), Process: ThisProcess(), values: make(map[string]metrics.Value, len(all))}
	for _, s := range samples {
		r.values[s.Name] = s.Value
	}
	return r
}

// Integer returns a metric, or 0 if there is no such integer.
func (r *Reading) Integer(name string) uint64 {
	if v := r.values[name]; v.Kind() == metrics.KindUint64 {
		return v.Uint64()
	}
	return 0
}

// AtLeast returns a time that a share of what a histogram gained since an earlier reading did not stay below.
func (r *Reading) AtLeast(name string, earlier *Reading, quantile float64) time.Duration {
	if r.values[name].Kind() != metrics.KindFloat64Histogram {
		return 0
	}
	now, before := r.values[name].Float64Histogram(), earlier.values[name].Float64Histogram()
	var total, seen uint64
	for i, count := range now.Counts {
		total += count - before.Counts[i]
	}
	for i, count := range now.Counts {
		if seen += count - before.Counts[i]; seen > 0 && float64(seen) >= quantile*float64(total) {
			return time.Duration(max(now.Buckets[i], 0) * float64(time.Second))
		}
	}
	return 0
}

// Origin is what a served reading says besides, since no manifest comes with it.
type Origin struct {
	GoVersion    string    `json:"go_version,omitempty"`
	ProcessStart time.Time `json:"process_start,omitzero"`
}

// Line encodes the reading. A file has the buckets on its first line only, and no origin.
func (r *Reading) Line(withBuckets bool, origin Origin) ([]byte, error) {
	values, buckets := make(map[string]any, len(r.values)), map[string][]any{}
	for name, v := range r.values {
		switch v.Kind() {
		case metrics.KindUint64:
			values[name] = v.Uint64()
		case metrics.KindFloat64:
			values[name] = number(v.Float64())
		case metrics.KindFloat64Histogram:
			h := v.Float64Histogram()
			counts := h.Counts
			for len(counts) > 0 && counts[len(counts)-1] == 0 {
				counts = counts[:len(counts)-1]
			}
			values[name] = counts
			for i := 0; withBuckets && i < len(h.Buckets); i++ {
				buckets[name] = append(buckets[name], number(h.Buckets[i]))
			}
		}
	}
	line, err := json.Marshal(struct {
		Time    time.Time        `json:"time"`
		Buckets map[string][]any `json:"buckets,omitempty"`
		Values  map[string]any   `json:"values"`
		Process Process          `json:"process,omitzero"`
		Origin
	}{r.Time.UTC(), buckets, values, r.Process, origin})
	return append(line, '\n'), err
}

// number makes a string of what JSON has no number for.
func number(f float64) any {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return strconv.FormatFloat(f, 'g', -1, 64)
	}
	return f
}

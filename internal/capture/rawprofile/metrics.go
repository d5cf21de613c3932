package rawprofile

import (
	"math"
	"os"
	runtimemetrics "runtime/metrics"
	"time"

	"github.com/goscope/goscope/internal/base/procstat"
	"github.com/goscope/goscope/internal/format/metrics"
)

func (d *decoder) readMetrics() metrics.Reading {
	r := metrics.Reading{
		Time: d.time().UTC(), Process: processOf(d.text()),
		Values: map[string]metrics.Value{}, Buckets: map[string][]metrics.Bound{},
	}
	if cpu := r.Process.CPUTime; cpu != nil {
		*cpu -= d.pausedCPU
	}
	for range d.length() {
		switch name, kind := d.text(), runtimemetrics.ValueKind(d.number()); kind {
		case runtimemetrics.KindFloat64Histogram:
			buckets := d.length()
			r.Values[name] = metrics.Value{Counts: d.numbers(buckets)}
			for _, bits := range d.numbers(buckets + 1) {
				r.Buckets[name] = append(r.Buckets[name], metrics.Bound(math.Float64frombits(bits)))
			}
		case runtimemetrics.KindFloat64:
			if f := math.Float64frombits(d.number()); !math.IsInf(f, 0) && !math.IsNaN(f) {
				r.Values[name] = metrics.Float(f)
			}
		default:
			r.Values[name] = metrics.Integer(d.number())
		}
	}
	return r
}

// processOf reads /proc/self/stat, which is empty on other systems.
func processOf(stat string) metrics.Process {
	const tick = 10 * time.Millisecond
	pages, ok := procstat.ResidentPages.In(stat)
	if !ok {
		return metrics.Process{}
	}
	user, _ := procstat.UserTicks.In(stat) // these come earlier in the line
	system, _ := procstat.SystemTicks.In(stat)
	return metrics.Process{CPUTime: new(time.Duration(user+system) * tick), RSS: pages * int64(os.Getpagesize())}
}

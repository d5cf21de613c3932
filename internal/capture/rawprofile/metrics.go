package rawprofile

import (
	"math"
	"os"
	runtimemetrics "runtime/metrics"
	"strconv"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/metrics"
)

func (d *decoder) readMetrics() metrics.Reading {
	r := metrics.Reading{Time: d.time().UTC(), Process: processOf(d.text()), Values: map[string]metrics.Value{}, Buckets: map[string][]metrics.Bound{}}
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

// processOf reads the line that proc_pid_stat(5) describes.
func processOf(stat string) (p metrics.Process) {
	const (
		afterName           = 3
		user, system, pages = 14, 15, 24
		tick                = 10 * time.Millisecond
	)
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if len(fields) <= pages-afterName {
		return p
	}
	field := func(number int) int64 {
		n, _ := strconv.ParseInt(fields[number-afterName], 10, 64) // the kernel wrote it
		return n
	}
	return metrics.Process{CPUTime: new(time.Duration(field(user)+field(system)) * tick), RSS: field(pages) * int64(os.Getpagesize())}
}

package metrics

import (
	"math"
	"time"
)

// Percentiles describe the times in one of the runtime's histograms. Each is
// the upper end of its bucket, so it may be up to a quarter too high.
type Percentiles struct {
	Count int64         `json:"count"`
	P50   time.Duration `json:"p50_ns,omitempty"`
	P90   time.Duration `json:"p90_ns,omitempty"`
	P99   time.Duration `json:"p99_ns,omitempty"`
	Max   time.Duration `json:"max_ns,omitempty"`
}

// percentilesBetween returns those of what a histogram gained, or nil if it is missing or does not fit its bounds.
func percentilesBetween(before, after []uint64, bounds []Bound) *Percentiles {
	if len(after) >= len(bounds) {
		return nil
	}
	p, gained := new(Percentiles), make([]int64, len(after))
	for i, count := range after {
		if i < len(before) {
			count -= min(count, before[i])
		}
		gained[i] = int64(min(count, 1<<48))
		p.Count += gained[i]
	}
	at := func(share float64) time.Duration {
		rank := int64(math.Ceil(share * float64(p.Count)))
		for i, count := range gained {
			rank -= count
			if rank <= 0 && count > 0 {
				seconds := float64(bounds[i+1])
				if math.IsInf(seconds, 1) {
					seconds = float64(bounds[i])
				}
				return time.Duration(math.Round(min(max(seconds, 0), 1e9) * 1e9))
			}
		}
		return 0
	}
	p.P50, p.P90, p.P99, p.Max = at(0.5), at(0.9), at(0.99), at(1)
	return p
}

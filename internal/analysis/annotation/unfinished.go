package annotation

import (
	"time"

	"github.com/goscope/goscope/internal/base/histogram"
)

// AtLeast says which figures of a distribution fall among instances that had not ended, and so may be higher.
type AtLeast struct {
	P50 bool `json:"p50,omitempty"`
	P90 bool `json:"p90,omitempty"`
	P99 bool `json:"p99,omitempty"`
	Max bool `json:"max,omitempty"`
}

// withIncomplete is the distribution of the complete instances, with each percentile raised to what the incomplete
// ones prove. They never lower it: one that was cut short early says nothing about how long it would have taken.
func withIncomplete(complete, incomplete *histogram.Histogram) (*histogram.Distribution, AtLeast) {
	d := complete.Distribution()
	if d == nil || incomplete.Count() == 0 {
		return d, AtLeast{}
	}
	var all histogram.Histogram
	all.Merge(complete)
	all.Merge(incomplete)
	raise := func(value *time.Duration, percent int64) (isOpen bool) {
		overdue := incomplete.CountAbove(*value)
		if overdue > 0 {
			*value = max(*value, all.Quantile(percent))
		}
		return 100*overdue > (100-percent)*all.Count()
	}
	longest := incomplete.Max()
	open := AtLeast{raise(&d.P50, 50), raise(&d.P90, 90), raise(&d.P99, 99), longest > d.Max}
	d.Max = max(d.Max, longest)
	return d, open
}

package compare

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/annotation"
	"github.com/goscope/goscope/internal/base/uniq"
)

// Latency is the wall time of the tasks, or regions, of one name. It has
// percentiles only if the old side completed some, and the new side has any.
type Latency struct {
	Name          string  `json:"name"`
	OldCount      int64   `json:"old_count"`
	NewCount      int64   `json:"new_count"`
	OldIncomplete int64   `json:"old_incomplete"`
	NewIncomplete int64   `json:"new_incomplete"`
	P50           *Change `json:"p50_ns,omitempty"`
	P90           *Change `json:"p90_ns,omitempty"`
	P99           *Change `json:"p99_ns,omitempty"`

	total time.Duration
}

// latencies lists the names of either side, most time first.
func latencies(before, after []annotation.Annotation) []Latency {
	olds, news := byName(before), byName(after)
	list := []Latency{}
	for _, name := range uniq.Keys(olds, news) {
		was, is := olds[name], news[name]
		l := Latency{Name: name, OldCount: complete(was), NewCount: complete(is)}
		l.OldIncomplete, l.NewIncomplete = was.Incomplete, is.Incomplete
		if is.Distribution == nil {
			is.Distribution, is.AtLeast = is.SoFar, annotation.AtLeast{P50: true, P90: true, P99: true}
		}
		if was.Distribution != nil && is.Distribution != nil {
			l.total = was.Total + is.Total
			l.P50 = percentile(0.50, was.P50, is.P50, was, is)
			l.P90 = percentile(0.90, was.P90, is.P90, was, is)
			l.P99 = percentile(0.99, was.P99, is.P99, was, is)
			l.P50.OldAtLeast, l.P50.NewAtLeast = was.AtLeast.P50, is.AtLeast.P50
			l.P90.OldAtLeast, l.P90.NewAtLeast = was.AtLeast.P90, is.AtLeast.P90
			l.P99.OldAtLeast, l.P99.NewAtLeast = was.AtLeast.P99, is.AtLeast.P99
		}
		list = append(list, l)
	}
	slices.SortStableFunc(list, func(a, b Latency) int { return cmp.Compare(b.total, a.total) })
	return list
}

func byName(list []annotation.Annotation) map[string]annotation.Annotation {
	named := map[string]annotation.Annotation{}
	for _, a := range list {
		named[a.Name] = a
	}
	return named
}

func complete(a annotation.Annotation) int64 { return a.Count - a.Incomplete }

// percentile judges noise by the k instances that lie beyond the percentile. Even with a
// tail as heavy as a Pareto's of index 2, its logarithm is off by under 1/√k in 19 runs of 20.
func percentile(q float64, before, after time.Duration, was, is annotation.Annotation) *Change {
	change := level(amount{value: float64(before)}, amount{value: float64(after)})
	low, high, faster, slower := min(before, after), max(before, after), was, is
	if after < before {
		faster, slower = is, was
	}
	// Where the whole distribution has moved, the few in its tail do not matter.
	if min(complete(was), complete(is)) >= enoughTasks && slower.P50 > max(low, faster.P90) {
		return change
	}
	beyond := func(a annotation.Annotation) float64 { return max(1, (1-q)*float64(complete(a))) }
	factor := math.Exp(math.Sqrt(1/beyond(was) + 1/beyond(is)))
	change.set(change.Old, change.New, max(change.noise, float64(high)-float64(high)/factor))
	return change
}

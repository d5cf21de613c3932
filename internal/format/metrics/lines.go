package metrics

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/base/plaintext"
)

// Line is one metric over time. Of a histogram it is the number of values.
type Line struct {
	Name string `json:"name"`
	// Metric is Go's name for it, which differs from Name for a histogram.
	Metric string          `json:"metric"`
	Times  []time.Duration `json:"times_ns"`
	Values []float64       `json:"values"`
}

const mostReadings = 256

// Lines returns every metric at up to 256 readings, which include the first and the last. A histogram of
// times also has a line "NAME p99", for the values since the reading before. Times count from an origin.
func (s *Summary) Lines(origin time.Time) []Line {
	byName := map[string]*Line{}
	for i, r := range s.kept {
		add := func(metric, name string, value float64) {
			if byName[name] == nil {
				byName[name] = &Line{Name: plaintext.Clean(name), Metric: plaintext.Clean(metric)}
			}
			byName[name].Times = append(byName[name].Times, r.Time.Sub(origin))
			byName[name].Values = append(byName[name].Values, value)
		}
		for name, value := range r.Values {
			if path, unit, _ := strings.Cut(name, ":"); value.Number == "" {
				add(name, path+" count:values", amountOf(r, name))
				p := percentilesBetween(s.kept[max(0, i-1)].Values[name].Counts, value.Counts, s.bounds[name])
				if p != nil && p.Count > 0 && unit == "seconds" {
					add(name, path+" p99:seconds", p.P99.Seconds())
				}
			} else {
				add(name, name, amountOf(r, name))
			}
		}
	}
	lines := []Line{}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		lines = append(lines, *byName[name])
	}
	return lines
}

package metrics

import "time"

// Series is a figure over time.
type Series struct {
	Name string  `json:"name"`
	Unit string  `json:"unit"`
	Min  float64 `json:"min"`
	Max  float64 `json:"max"`
	Last float64 `json:"last"`
	// Steps divide the time equally. Each has its highest value, or else the one before.
	Steps []float64 `json:"steps"`
}

// The units of a series.
const (
	Count       = "count"
	Bytes       = "bytes"
	Nanoseconds = "nanoseconds"
	Share       = "share"
)

const mostSteps = 32

type point struct {
	at    time.Duration
	value float64
}

type chart struct {
	name, unit string
	// value gets a nil before for the first reading.
	value  func(before, now *Reading, latencyBounds []Bound) (float64, bool)
	points []point
}

type charts []*chart

func newCharts() charts {
	level := func(name, unit string, value func(*Reading) float64) *chart {
		return &chart{name: name, unit: unit, value: func(_, now *Reading, _ []Bound) (float64, bool) {
			v := value(now)
			return v, v > 0
		}}
	}
	metric := func(name string) func(*Reading) float64 { return func(r *Reading) float64 { return r.sum(name) } }
	return charts{
		level("goroutines", Count, metric("/sched/goroutines:goroutines")),
		level("heap", Bytes, metric(heapObjects)),
		level("live heap", Bytes, metric(liveHeap)),
		level("stacks", Bytes, stackBytes),
		level("resident", Bytes, func(r *Reading) float64 { return float64(r.Process.RSS) }),
		{name: "GC share of CPU", unit: Share, value: gcShareSince},
		{name: "sched latency p99", unit: Nanoseconds, value: latencySince},
	}
}

func gcShareSince(before, now *Reading, _ []Bound) (float64, bool) {
	if before == nil {
		return 0, false
	}
	return gcShare(before, now)
}

func latencySince(before, now *Reading, bounds []Bound) (float64, bool) {
	if before == nil {
		return 0, false
	}
	p := percentilesBetween(before.Values[schedLatency].Counts, now.Values[schedLatency].Counts, bounds)
	if p == nil {
		return 0, false
	}
	return float64(p.P99), true
}

func (cs charts) add(at time.Duration, before, now *Reading, latencyBounds []Bound) {
	for _, c := range cs {
		if v, ok := c.value(before, now, latencyBounds); ok {
			c.points = append(c.points, point{at, v})
		}
	}
}

func (cs charts) result(duration time.Duration) []Series {
	list := []Series{}
	for _, c := range cs {
		if len(c.points) > 0 {
			list = append(list, c.series(duration))
		}
	}
	return list
}

func (c *chart) series(duration time.Duration) Series {
	s := Series{Name: c.name, Unit: c.unit, Min: c.points[0].value, Steps: make([]float64, mostSteps)}
	rest := c.points
	for step := range s.Steps {
		s.Steps[step] = s.Last
		end := time.Duration(float64(duration) * float64(step+1) / mostSteps)
		for first := true; len(rest) > 0 && (rest[0].at <= end || step == mostSteps-1); first, rest = false, rest[1:] {
			s.Last = rest[0].value
			s.Min, s.Max = min(s.Min, s.Last), max(s.Max, s.Last)
			if first || s.Last > s.Steps[step] {
				s.Steps[step] = s.Last
			}
		}
	}
	return s
}

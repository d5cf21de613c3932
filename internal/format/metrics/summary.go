package metrics

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/thin"
)

// Summary is what the readings of one process show.
type Summary struct {
	Start    time.Time     `json:"start"`
	Duration time.Duration `json:"duration_ns"`
	Readings int           `json:"readings"`
	// CPUTime is the process's, from the first reading to the last.
	CPUTime *time.Duration `json:"cpu_time_ns,omitempty"`

	GCCycles     *int64       `json:"gc_cycles,omitempty"`
	GCShare      *float64     `json:"gc_cpu_share,omitempty"`
	GCPauses     *Percentiles `json:"gc_pauses,omitempty"`
	SchedLatency *Percentiles `json:"sched_latency,omitempty"`
	Series       []Series     `json:"series"`
	Values       []Change     `json:"values"`

	Memory *Memory `json:"-"`
	// Busy is how long processors were not idle. The runtime counts it up to the last GC cycle, so it may be too low.
	Busy    time.Duration `json:"-"`
	Warning string        `json:"-"`

	cpuTimes []point
	kept     []*Reading
	bounds   map[string][]Bound
}

// Change is a metric at the first and the last reading. Of a histogram, it is the count.
type Change struct {
	Name  string  `json:"name"`
	First float64 `json:"first"`
	Last  float64 `json:"last"`
}

const (
	gcPauses     = "/sched/pauses/total/gc:seconds"
	schedLatency = "/sched/latencies:seconds"
	gcCycles     = "/gc/cycles/total:gc-cycles"
)

// Summarize reads a file of metrics.
func Summarize(r io.Reader) (*Summary, error) {
	s, bounds, charts := new(Summary), map[string][]Bound{}, newCharts()
	var first, last *Reading
	var kept thin.List[*Reading]
	var err error
	s.Warning, err = Each(r, func(r *Reading) {
		first = cmp.Or(first, r)
		maps.Copy(bounds, r.Buckets)
		at := r.Time.Sub(first.Time)
		charts.add(at, last, r, bounds[schedLatency])
		if cpu := r.Process.CPUTime; cpu != nil {
			s.cpuTimes = append(s.cpuTimes, point{at, float64(*cpu)})
		}
		last = r
		kept.Add(r, mostReadings)
		s.Readings++
	})
	if err != nil {
		return nil, err
	}
	s.kept, s.bounds = slices.Compact(append(kept.Kept, last)), bounds
	s.Start, s.Duration = first.Time.UTC(), last.Time.Sub(first.Time)
	s.Series, s.Values, s.Memory = charts.result(s.Duration), changes(first, last), memoryOf(last)
	if s.Readings == 1 {
		return s, nil
	}
	if cpu, ok := s.CPUBetween(first.Time, last.Time); ok {
		s.CPUTime = &cpu
	}
	if _, ok := last.Number(gcCycles); ok {
		s.GCCycles = new(int64(min(gain(first, last, gcCycles), 1<<60)))
	}
	if share, ok := gcShare(first, last); ok {
		s.GCShare = &share
	}
	if coverage(first, last) <= 1.1 {
		s.Busy = time.Duration(min(busySeconds(first, last), 1e9) * 1e9)
	}
	between := func(name string) *Percentiles {
		return percentilesBetween(first.Values[name].Counts, last.Values[name].Counts, bounds[name])
	}
	s.GCPauses, s.SchedLatency = between(gcPauses), between(schedLatency)
	return s, nil
}

func gain(before, after *Reading, name string) float64 {
	return max(0, after.sum(name)-before.sum(name))
}

const (
	totalCPU   = "/cpu/classes/total:cpu-seconds"
	idleCPU    = "/cpu/classes/idle:cpu-seconds"
	gcCPU      = "/cpu/classes/gc/total:cpu-seconds"
	gomaxprocs = "/sched/gomaxprocs:threads"
)

func busySeconds(before, after *Reading) float64 {
	return max(0, gain(before, after, totalCPU)-gain(before, after, idleCPU))
}

// coverage is the time that the CPU classes advanced by, as a share of that between the readings.
func coverage(before, after *Reading) float64 {
	return gain(before, after, totalCPU) / (after.Time.Sub(before.Time).Seconds() * after.sum(gomaxprocs))
}

// gcShare is the GC's part of the CPU time that the process used. The runtime's
// classes stand still between cycles, so alone they only serve if they cover the time.
func gcShare(before, after *Reading) (float64, bool) {
	if _, ok := after.Number(gcCPU); !ok {
		return 0, false
	}
	used := busySeconds(before, after)
	if from, to := before.Process.CPUTime, after.Process.CPUTime; from != nil && to != nil {
		used = max(used, (*to - *from).Seconds())
	} else if covered := coverage(before, after); covered > 0 && covered < 0.8 {
		return 0, false
	}
	if used <= 0 {
		return 0, true
	}
	return min(1, gain(before, after, gcCPU)/used), true
}

// amountOf returns a metric's value, or a histogram's count.
func amountOf(r *Reading, name string) float64 {
	total := r.sum(name)
	for _, count := range r.Values[name].Counts {
		total += float64(count)
	}
	return total
}

func changes(first, last *Reading) []Change {
	var list []Change
	for _, name := range slices.Sorted(maps.Keys(last.Values)) {
		list = append(list, Change{plaintext.Clean(name), amountOf(first, name), amountOf(last, name)})
	}
	return list
}

// CPUBetween interpolates the process's CPU time over a window, if the readings all but cover that.
func (s *Summary) CPUBetween(from, to time.Time) (time.Duration, bool) {
	points, slack := s.cpuTimes, to.Sub(from)/20
	start, end := from.Sub(s.Start), to.Sub(s.Start)
	if len(points) < 2 || start < points[0].at-slack || end > points[len(points)-1].at+slack {
		return 0, false
	}
	at := func(t time.Duration) float64 {
		i := slices.IndexFunc(points, func(p point) bool { return p.at >= t })
		switch i {
		case -1:
			return points[len(points)-1].value
		case 0:
			return points[0].value
		}
		a, b := points[i-1], points[i]
		return a.value + (b.value-a.value)*float64(t-a.at)/float64(b.at-a.at)
	}
	return time.Duration(max(0, at(end)-at(start))), true
}

package gate

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Measure is a figure that a gate can watch.
type Measure string

// The measures.
const (
	Elapsed   Measure = "elapsed"
	CPU       Measure = "cpu"
	Allocated Measure = "alloc"
	P99       Measure = "p99"
)

var spellings = map[string]Measure{
	"elapsed": Elapsed, "elapsedtime": Elapsed, "wall": Elapsed, "walltime": Elapsed,
	"time": Elapsed, "duration": Elapsed,
	"cpu": CPU, "cputime": CPU,
	"alloc": Allocated, "allocs": Allocated, "allocated": Allocated, "allocations": Allocated,
	"allocbytes": Allocated, "allocatedbytes": Allocated, "allocspace": Allocated,
	"p99": P99,
}

// Limit is how much a measure may grow.
type Limit struct {
	Measure Measure `json:"measure"`
	// Task goes with P99. Without one, every task that the old side completes and the new one has is held to it.
	Task   string  `json:"task,omitempty"`
	Growth float64 `json:"limit"` // 0.05 is +5%
}

// ParseLimits reads MEASURE=PERCENT, or several with commas between them.
func ParseLimits(text string) (limits []Limit, err error) {
	pending := ""
	for part := range strings.SplitSeq(text, ",") {
		// A task's name may hold a comma.
		pending += part
		if !strings.Contains(part, "=") && strings.HasPrefix(strings.TrimSpace(pending), "p99:") {
			pending += ","
			continue
		}
		limit, err := parseLimit(pending)
		if err != nil {
			return nil, err
		}
		limits, pending = append(limits, limit), ""
	}
	if pending != "" {
		return nil, malformed(strings.TrimSuffix(pending, ","))
	}
	return limits, nil
}

func malformed(text string) error {
	return fmt.Errorf("%q is not MEASURE=PERCENT, as in cpu=5 or p99:checkout=15", text)
}

func parseLimit(text string) (Limit, error) {
	at := strings.LastIndex(text, "=")
	if at < 0 {
		return Limit{}, malformed(text)
	}
	name, number := strings.TrimSpace(text[:at]), strings.TrimSpace(text[at+1:])
	percent, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(number, "%")), 64)
	if err != nil || math.IsNaN(percent) || math.IsInf(percent, 0) || percent < 0 {
		return Limit{}, fmt.Errorf("%q is not a percentage of 0 or more", number)
	}
	limit := Limit{Growth: math.Abs(percent) / 100}
	limit.Measure = spellings[strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name))]
	if limit.Measure != "" {
		return limit, nil
	}
	for _, separator := range []string{":", "."} {
		task, ok := strings.CutPrefix(name, "p99"+separator)
		if !ok {
			task, ok = strings.CutSuffix(name, separator+"p99")
		}
		if ok && task != "" {
			limit.Measure, limit.Task = P99, task
			return limit, nil
		}
	}
	return Limit{}, fmt.Errorf("%q is not one of elapsed, cpu, alloc, p99 and p99:TASK", name)
}

func (l Limit) String() string {
	if l.Task != "" {
		return fmt.Sprintf("p99 of %q", l.Task)
	}
	names := map[Measure]string{Elapsed: "elapsed time", CPU: "CPU time", Allocated: "allocated bytes", P99: "p99"}
	return names[l.Measure]
}

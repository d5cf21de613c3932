package compare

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
	"elapsed": Elapsed, "elapsedtime": Elapsed, "wall": Elapsed, "walltime": Elapsed, "time": Elapsed, "duration": Elapsed,
	"cpu": CPU, "cputime": CPU,
	"alloc": Allocated, "allocs": Allocated, "allocated": Allocated, "allocations": Allocated, "allocbytes": Allocated,
	"allocatedbytes": Allocated, "allocspace": Allocated,
	"p99": P99,
}

// Gate is a limit on how much a measure may grow.
type Gate struct {
	Measure Measure `json:"measure"`
	// Task goes with P99. In a gate without one, every task that both sides complete is held to the limit.
	Task  string  `json:"task,omitempty"`
	Limit float64 `json:"limit"` // 0.05 is +5%
}

// ParseGates reads MEASURE=PERCENT, or several with commas between them.
func ParseGates(text string) (gates []Gate, err error) {
	pending := ""
	for part := range strings.SplitSeq(text, ",") {
		// A task's name may hold a comma.
		if pending += part; !strings.Contains(part, "=") && strings.HasPrefix(strings.TrimSpace(pending), "p99:") {
			pending += ","
			continue
		}
		gate, err := parseGate(pending)
		if err != nil {
			return nil, err
		}
		gates, pending = append(gates, gate), ""
	}
	if pending != "" {
		return nil, malformed(strings.TrimSuffix(pending, ","))
	}
	return gates, nil
}

func malformed(text string) error {
	return fmt.Errorf("%q is not MEASURE=PERCENT, as in cpu=5 or p99:checkout=15", text)
}

func parseGate(text string) (Gate, error) {
	at := strings.LastIndex(text, "=")
	if at < 0 {
		return Gate{}, malformed(text)
	}
	name, number := strings.TrimSpace(text[:at]), strings.TrimSpace(text[at+1:])
	percent, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(number, "%")), 64)
	if err != nil || math.IsNaN(percent) || math.IsInf(percent, 0) || percent < 0 {
		return Gate{}, fmt.Errorf("%q is not a percentage of 0 or more", number)
	}
	gate := Gate{Limit: math.Abs(percent) / 100}
	if gate.Measure = spellings[strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name))]; gate.Measure != "" {
		return gate, nil
	}
	for _, separator := range []string{":", "."} {
		task, ok := strings.CutPrefix(name, "p99"+separator)
		if !ok {
			task, ok = strings.CutSuffix(name, separator+"p99")
		}
		if ok && task != "" {
			gate.Measure, gate.Task = P99, task
			return gate, nil
		}
	}
	return Gate{}, fmt.Errorf("%q is not one of elapsed, cpu, alloc, p99 and p99:TASK", name)
}

func (g Gate) String() string {
	if g.Task != "" {
		return fmt.Sprintf("p99 of %q", g.Task)
	}
	return map[Measure]string{Elapsed: "elapsed time", CPU: "CPU time", Allocated: "allocated bytes", P99: "p99"}[g.Measure]
}

// Verdict is what a gate found.
type Verdict struct {
	Gate
	// Recording is set where there are several.
	Recording string  `json:"recording,omitempty"`
	Tripped   bool    `json:"tripped"`
	Change    *Change `json:"change,omitempty"`
	// Error says why the gate could not be judged, which is no pass.
	Error string `json:"error,omitempty"`
}

// Judge holds comparisons to a gate. A task need only be in one of them; other measures must be in all.
func (g Gate) Judge(comparisons []*Comparison) (verdicts []Verdict) {
	for _, c := range comparisons {
		for _, v := range g.verdictsOn(c) {
			if len(comparisons) > 1 {
				v.Recording = c.Name()
			}
			verdicts = append(verdicts, v)
		}
	}
	if len(verdicts) == 0 {
		why := "no task was completed on both sides"
		if g.Task != "" {
			why = "the two do not both have a trace with a task of that name"
		}
		return []Verdict{{Gate: g, Error: why}}
	}
	return verdicts
}

func (g Gate) verdictsOn(c *Comparison) (verdicts []Verdict) {
	for _, in := range []*Input{c.old, c.new} {
		switch {
		case in.failed() && in == c.new && !c.old.failed():
			return []Verdict{{Gate: g, Error: "the new run failed, so it may have done less work"}}
		case in.Trace != nil && in.Trace.Trace.Cut && (g.Measure == P99 || in.Manifest.End.IsZero()):
			return []Verdict{{Gate: g, Error: "the trace of " + in.Path + " is damaged or cut short"}}
		}
	}
	if g.Measure == Elapsed && c.Elapsed == nil && (c.hasWindow() || c.Basis.Per == PerSecond) {
		return []Verdict{{Gate: g, Error: "the length of a window is chosen, so it is no result; if each ended when its work did, give -per total"}}
	}
	if g.Measure != P99 {
		return []Verdict{g.verdict(map[Measure]*Change{Elapsed: c.Elapsed, CPU: c.CPU, Allocated: c.Allocated}[g.Measure])}
	}
	for _, task := range c.Tasks {
		if task.Name == g.Task || g.Task == "" && task.P99 != nil {
			verdicts = append(verdicts, Gate{P99, task.Name, g.Limit}.verdict(task.P99))
		}
	}
	return verdicts
}

func (g Gate) verdict(change *Change) Verdict {
	if change == nil {
		return Verdict{Gate: g, Error: "it was not measured on both sides"}
	}
	const rounding = 1e-12 // growth of exactly the limit passes
	return Verdict{Gate: g, Change: change, Tripped: change.Delta == nil || *change.Delta > g.Limit+rounding}
}

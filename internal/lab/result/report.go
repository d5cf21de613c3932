// Package result computes what raw measurements say. Its types are the JSON of 'goscope overhead'.
package result

import (
	"time"

	"github.com/goscope/goscope/internal/lab/machine"
	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/lab/plan"
	"github.com/goscope/goscope/internal/lab/store"
)

// Schema is the version of the JSON. Fields may be added without a new one.
const Schema = 1

// Report is the results of one or more sets.
type Report struct {
	Schema   int       `json:"schema"`
	Warnings []string  `json:"warnings"`
	Sources  []Source  `json:"sources"`
	Results  []*Result `json:"results"`
	Sweeps   []*Sweep  `json:"sweeps"`
	// Incomplete counts the comparisons that failed or did not finish.
	Incomplete int `json:"-"`
}

// Source is a file of measurements.
type Source struct {
	Path    string               `json:"path"`
	Machine *machine.Description `json:"machine,omitempty"`
}

// Subject says what was measured.
type Subject struct {
	Workload    string          `json:"workload"`
	Package     string          `json:"package,omitempty"`
	JSONFile    string          `json:"json_file,omitempty"`
	Concurrency int             `json:"concurrency"`
	Profilers   string          `json:"profilers"`
	GoVersion   string          `json:"go_version,omitempty"`
	GOMAXPROCS  int             `json:"gomaxprocs,omitempty"`
	Rates       *Rates          `json:"rates,omitempty"`
	Method      overhead.Method `json:"method"`
	Ballast     int64           `json:"ballast_bytes,omitempty"`
	GCOff       int64           `json:"gc_off_bytes,omitempty"`
	Source      string          `json:"source"`
}

// Rates are those of the profilers that were on.
type Rates struct {
	CPUHz         int           `json:"cpu_hz,omitempty"`
	MemBytes      int           `json:"mem_bytes,omitempty"`
	BlockNanos    int           `json:"block_ns,omitempty"`
	MutexFraction int           `json:"mutex_fraction,omitempty"`
	Period        time.Duration `json:"period_ns,omitempty"`
}

// Result is the outcome of one comparison.
type Result struct {
	Subject
	Duration time.Duration `json:"duration_ns,omitempty"`
	Outcome
	GCControlled *Outcome `json:"gc_controlled,omitempty"`
	Notes        []Note   `json:"notes"`
	Perf         []Func   `json:"perf,omitempty"`

	Raw *store.Measurement `json:"-"`
}

// Outcome is what one series of runs shows.
type Outcome struct {
	Runs         int      `json:"runs"`
	StoppedEarly bool     `json:"stopped_early"`
	Verdict      Verdict  `json:"verdict"`
	P            *float64 `json:"p,omitempty"`
	BenchstatP   *float64 `json:"benchstat_p,omitempty"`
	Wall         *Time    `json:"wall,omitempty"`
	CPU          *Time    `json:"cpu,omitempty"`
	P50          *Time    `json:"p50,omitempty"`
	P99          *Time    `json:"p99,omitempty"`
	Baseline     *Side    `json:"baseline,omitempty"`
	Treated      *Side    `json:"treated,omitempty"`
	Profiler     *Cost    `json:"profiler,omitempty"`
}

// Time is a time per operation on both sides. With too few runs it has no Change.
type Time struct {
	Baseline float64 `json:"baseline_ns"`
	Treated  float64 `json:"treated_ns"`
	*Change
}

// Change is a relative change with its interval: 0.05 is +5%.
type Change struct {
	Delta float64 `json:"delta"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// Side is the means over one side's runs: per operation, but for the sizes at the end.
type Side struct {
	User       float64 `json:"user_ns"`
	Sys        float64 `json:"sys_ns"`
	Allocs     float64 `json:"allocs"`
	AllocBytes float64 `json:"alloc_bytes"`
	GCCycles   float64 `json:"gc_cycles"`
	GCPause    float64 `json:"gc_pause_ns"`
	HeapGoal   int64   `json:"heap_goal_bytes"`
	PeakRSS    int64   `json:"peak_rss_bytes,omitempty"`
}

// Cost is what the profilers hold and produce.
type Cost struct {
	Memory         *int64  `json:"memory_bytes,omitempty"`
	BytesPerSecond float64 `json:"bytes_per_second"`
	// The rest are per collection.
	CollectTime time.Duration `json:"collect_ns,omitempty"`
	Pause       time.Duration `json:"pause_ns,omitempty"`
}

// Func is a function's CPU time per operation, as perf sampled it.
type Func struct {
	Name     string  `json:"func"`
	Baseline float64 `json:"baseline_ns"`
	Treated  float64 `json:"treated_ns"`
}

// Verdict is what may be said of the wall time, given how many comparisons there are.
type Verdict string

// The verdicts.
const (
	Slower       Verdict = "slower"
	Faster       Verdict = "faster"
	NoDifference Verdict = "no-difference"
	TooFewRuns   Verdict = "too-few-runs"
)

// Note is a reason to read a result with care.
type Note string

// The notes.
const (
	GCPacing           Note = "gc-pacing"
	GCPacingUnmeasured Note = "gc-pacing-unmeasured"
	UnequalPacing      Note = "unequal-pacing"
	MostlyWaiting      Note = "mostly-waiting"
	FewGCCycles        Note = "few-gc-cycles"
	FewCollections     Note = "few-collections"
	MuchCollecting     Note = "much-collecting"
	Unconfirmed        Note = "unconfirmed"
	Unfinished         Note = "unfinished"
)

// Sweep is how a cost grows.
type Sweep struct {
	Sweep plan.Sweep `json:"sweep"`
	Subject
	X      string  `json:"x_name"`
	Y      string  `json:"y_name"`
	Points []Point `json:"points"`
	Fit    *Fit    `json:"fit,omitempty"`
}

// Point is the mean over the runs of one step.
type Point struct {
	X    int64   `json:"x"`
	Y    float64 `json:"y"`
	Runs int     `json:"runs"`
	// CollectTime is the wall time of a collection, beside its pause.
	CollectTime time.Duration `json:"collect_ns,omitempty"`
}

// Fit is y = Factor * x^Exponent, with the exponent's 95% interval.
type Fit struct {
	Exponent float64 `json:"exponent"`
	Low      float64 `json:"low"`
	High     float64 `json:"high"`
	Factor   float64 `json:"factor"`
}

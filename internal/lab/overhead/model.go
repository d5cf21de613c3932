// Package overhead describes a measurement of what profilers cost: what is
// compared, and what each process did.
package overhead

import "time"

// Comparison is one workload, with some profilers against none.
type Comparison struct {
	Workload    Workload
	Concurrency int
	Profilers   Profilers
	Toolchain   string // a value of GOTOOLCHAIN, or "" for the user's own
	Method      Method
	GC          GCControl // on both sides
	// Base, if set, is the folder in which the baseline's benchmark is built: that of another revision.
	Base string
	// Slowdown plants extra work on the treated side, for calibration: 0.05 is +5%.
	Slowdown float64
}

// Workload is a built-in workload, or a benchmark of the user's.
type Workload struct {
	Name string // sql, http, json, json-big, chan, mutex, cgo or service; or a benchmark's full name
	// Package is set for a benchmark.
	Package  string
	JSONFile string // replaces the json workload's document
	// Goroutines and Stacks, if not 0, set the service workload's goroutines,
	// and its distinct stacks and label values. Sweeps vary them.
	Goroutines, Stacks int
}

// Profilers says what is on in a process. Its zero value has all off, heap sampling too.
type Profilers struct {
	Name string // as typed: "cpu", "cpu+mem", "all", "none"

	// A rate of 0 means off.
	CPUHz, MemBytes, BlockNanos, MutexFraction int
	Goroutine, Trace, Flight                   bool
	// Period is the time under load between two collections.
	Period time.Duration
}

// Method is how the two sides share the machine.
type Method string

// The methods.
const (
	Slices   Method = "slices" // two live processes take turns
	LongRuns Method = "long"   // one process after the other, each in one piece
)

// GCControl changes how often the GC runs.
type GCControl struct {
	Ballast int64 // bytes of live heap to add
	// MemoryCap, if not 0, turns the GC off below that many bytes.
	MemoryCap int64
	// EqualPacing makes the GC run equally often per operation on both sides,
	// whatever memory the profilers hold.
	EqualPacing bool
}

// Pair is one process of each side: the unit of the statistics.
type Pair struct {
	Baseline, Treated Run
}

// Run is what one process did after it had warmed up.
type Run struct {
	GoVersion  string
	GOMAXPROCS int

	Ops       int64
	Wall      time.Duration // under load
	User, Sys time.Duration // all of the process's, also between its turns
	P50, P99  time.Duration // of one operation; 0 for a benchmark

	Allocs, AllocBytes int64
	// GCCycles counts the part of a cycle's allowance used at either end as a fraction.
	GCCycles float64
	GCPause  time.Duration
	// OtherPause is the time for which the world was stopped by anything but the GC.
	OtherPause time.Duration

	// In bytes, at the end.
	HeapGoal, LiveHeap, PeakRSS int64
	// OffHeap is the runtime's memory for profiling buckets, trace buffers and the like.
	OffHeap int64

	Collections  int64
	ProfileBytes int64
	// CollectTime is the wall time that all collections took.
	CollectTime time.Duration
}

// Perf is the CPU time by function that Linux perf saw in one process of each side. The journal saves it as it is.
type Perf struct {
	Baseline    map[string]time.Duration `json:"baseline_ns"`
	Treated     map[string]time.Duration `json:"treated_ns"`
	BaselineOps int64                    `json:"baseline_ops"`
	TreatedOps  int64                    `json:"treated_ops"`
}

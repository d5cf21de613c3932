// Package harness is the part of the lab that runs inside a measured process.
// It is built there from embedded source by the user's toolchain, so it keeps to
// the standard library of Go 1.22. Its build lines hold that language version
// inside a module that asks for an older one.
package harness

import "time"

// ConfigVariable is the environment variable that holds a Config as JSON.
const ConfigVariable = "GOSCOPE_WORKLOAD"

// The files that a process inherits.
const (
	eventsFD  = 3 // takes events, a line each
	proceedFD = 4 // gives a byte in answer to each event but the report
	frozenFD  = 5 // holds an int64: the nanoseconds for which the process has been frozen
)

// The events. The last line after them is a Report as JSON.
const (
	Ready = "ready" // set up and warm
	Yield = "yield" // at the end of a turn that the process times itself
	Done  = "done"  // measured, with the proof still to come
)

// CPUProfileFile is the first CPU profile's name in Config.Dir.
const CPUProfileFile = "cpu.pprof"

// BenchmarksFile is in Config.Dir. Each line is one of the marks below, and a benchmark's name.
const BenchmarksFile = "benchmarks"

// The marks.
const (
	Entered = "+"
	Timed   = "=" // it has succeeded, and has no others in it
	Left    = "-"
)

// Config tells a process what to do.
type Config struct {
	Dir         string
	Concurrency int
	Load        time.Duration
	// Slice is the length of a turn, or 0 for a process that is never frozen.
	Slice time.Duration
	// Yields makes the process end its turns itself, between operations.
	Yields   bool
	Slowdown float64

	Profilers Profilers

	Ballast, MemoryCap int64
	// Allowance, if not 0, is how many bytes may be allocated between two GC cycles.
	Allowance int64

	DSN, JSONFile      string
	Big                bool
	Goroutines, Stacks int

	Benchmark  string
	Iterations int
	// Listing makes a test binary list the benchmarks that it runs, and measure none.
	Listing bool
}

// Profilers says what is on. A rate of 0 means off.
type Profilers struct {
	CPUHz, MemBytes, BlockNanos, MutexFraction int
	Goroutine, Trace, Flight                   bool
	Period                                     time.Duration
}

// Totals are what grows while the timer runs.
type Totals struct {
	Wall, User, Sys     time.Duration
	GCPause, OtherPause time.Duration
	Allocs, AllocBytes  int64
}

// Report is what a process measured.
type Report struct {
	GoVersion  string
	GOMAXPROCS int

	Ops int64
	Totals
	// Span is Wall and the time for which a benchmark had stopped its timer.
	Span     time.Duration
	P50, P99 time.Duration
	GCCycles float64

	HeapGoal, LiveHeap, PeakRSS, OffHeap int64
	// Reachable is the heap after a GC at rest. LiveHeap is what the pacer last saw, garbage in flight included.
	Reachable int64

	Collections, ProfileBytes int64
	CollectTime               time.Duration

	Evidence Evidence
}

// Evidence is gathered in the same way whatever was asked for.
type Evidence struct {
	// CPUBusy and Tracing are what the runtime says of the CPU profiler and the tracer.
	CPUBusy, Tracing bool
	// CPUProfiled is the CPU time that the first CPU profile spans.
	CPUProfiled time.Duration
	// These say whether the runtime recorded an event that was provoked.
	SawAllocation, SawBlocking, SawContention bool
	// Wrote holds the profilers whose output began as their format does.
	Wrote map[string]bool
}

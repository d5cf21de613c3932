// Package recording knows the folder format of a recording, and opens any input.
package recording

import (
	"fmt"
	"time"

	"github.com/goscope/goscope/internal/stack"
)

// Format is the version of the folder format that this release writes, and
// the highest that it reads.
const Format = 1

// The names of a recording's files.
const (
	ManifestFile = "manifest.json"
	TraceFile    = "trace.out"
	MetricsFile  = "metrics.jsonl"
	DumpFile     = "goroutines.txt"
	PerfDataFile = "perf.data"
	PerfTextFile = "perf.txt" // from 'perf script'
)

// ProfileFile returns the name of the profile that covers the whole window.
func ProfileFile(kind FileKind) string { return string(kind) + ".pprof" }

// PeriodicFile returns the name of a periodic profile. Number 0 is the opening snapshot.
func PeriodicFile(kind FileKind, number int) string {
	return fmt.Sprintf("%s/%04d.pprof", kind, number)
}

// earlierDumps is the folder for the dumps of the process before that in DumpFile.
const earlierDumps = "goroutines"

func earlierDumpFile(number int) string { return fmt.Sprintf("%s/%04d.txt", earlierDumps, number) }

// DefaultRoot is the folder that holds recordings made without -o.
const DefaultRoot = ".goscope"

// Manifest describes a recording. What is not known is absent.
type Manifest struct {
	Format    int      `json:"format"`
	Producer  Producer `json:"producer,omitempty"`
	Service   string   `json:"service,omitempty"`
	Version   string   `json:"version,omitempty"`
	Host      string   `json:"host,omitempty"`
	Command   []string `json:"command,omitempty"`
	URL       string   `json:"url,omitempty"`
	Trigger   string   `json:"trigger,omitempty"`
	GoVersion string   `json:"go_version,omitempty"`
	// Modules come from the build information, and tell the user's own code from dependencies.
	Modules    stack.Modules `json:"modules,omitzero"`
	GOMAXPROCS int           `json:"gomaxprocs,omitempty"`
	CPUs       int           `json:"cpus,omitempty"`
	Rates      Rates         `json:"rates,omitzero"`
	Start      time.Time     `json:"start,omitzero"`
	End        time.Time     `json:"end,omitzero"`
	Exit       Exit          `json:"exit,omitzero"`
	// Tests counts the runs of each test, example and benchmark, and of its subtests with it. Subtests are also listed
	// by themselves, while there is room. What was skipped or left out has 0. Nil is unknown.
	Tests map[string]int `json:"tests,omitzero"`
	// Benchmarks has each result of a test binary's benchmarks.
	Benchmarks []BenchmarkRun `json:"benchmarks,omitempty"`
	// ProcessStart is for a process that is older than the recording.
	ProcessStart time.Time `json:"process_start,omitzero"`
	// Keep says that no recorder removes this recording to make room.
	Keep bool `json:"keep,omitempty"`
	// CPUTime is the user and system time of the process within the window.
	CPUTime time.Duration `json:"cpu_time_ns,omitempty"`
	// TraceFlushed says that the trace holds every event up to the end of the
	// recording, which the trace itself cannot tell.
	TraceFlushed bool `json:"trace_flushed"`
	// Warnings say what the recorder could not record; reports repeat them.
	Warnings []string    `json:"warnings,omitempty"`
	Files    []FileEntry `json:"files,omitempty"`
}

// Producer is what wrote a recording.
type Producer string

// The producers.
const (
	ByRun     Producer = "run"
	ByAttach  Producer = "attach"
	ByLibrary Producer = "record"
)

// Rates are the sampling rates of the profilers that were on.
type Rates struct {
	CPUHz         int `json:"cpu_hz,omitempty"`
	MemBytes      int `json:"mem_bytes,omitempty"`
	BlockNanos    int `json:"block_ns,omitempty"`
	MutexFraction int `json:"mutex_fraction,omitempty"`
}

// Exit says how the recorded process ended.
type Exit struct {
	Reason ExitReason `json:"reason"`
	// Status is the exit status as a shell gives it: 128+N after signal N.
	Status int    `json:"status"`
	Signal string `json:"signal,omitempty"`
}

// ExitReason is why a process ended.
type ExitReason string

// The reasons for a process to end.
const (
	ExitNormal   ExitReason = "exit" // a return from main or os.Exit, with any status
	ExitPanic    ExitReason = "panic"
	ExitDeadlock ExitReason = "deadlock"
	ExitSignal   ExitReason = "signal"
	ExitDuration ExitReason = "duration" // ended by -duration
)

// FileEntry describes one file of a recording.
type FileEntry struct {
	Name        string      `json:"name"`
	Kind        FileKind    `json:"kind"`
	Aggregation Aggregation `json:"aggregation"`
	Start       time.Time   `json:"start,omitzero"`
	End         time.Time   `json:"end,omitzero"`
	Bytes       int64       `json:"bytes,omitempty"`
	// PID tells the program from its children, in a file that has both.
	PID int `json:"pid,omitempty"`
}

// FileKind is what a file holds.
type FileKind string

// The kinds of file.
const (
	KindTrace     FileKind = "trace"
	KindMetrics   FileKind = "metrics"
	KindDump      FileKind = "dump"
	KindPerf      FileKind = "perf"
	KindCPU       FileKind = "cpu"
	KindHeap      FileKind = "heap"
	KindBlock     FileKind = "block"
	KindMutex     FileKind = "mutex"
	KindGoroutine FileKind = "goroutine"
	KindLeak      FileKind = "goroutineleak"
)

// ProfileKinds are the kinds that are pprof files.
var ProfileKinds = []FileKind{KindCPU, KindHeap, KindBlock, KindMutex, KindGoroutine, KindLeak}

// Aggregation is how the figures in a file relate to its window.
type Aggregation string

// The ways in which a file can cover its window.
const (
	Snapshot   Aggregation = "snapshot"   // the state at the window's end
	Cumulative Aggregation = "cumulative" // everything since the process started
	Delta      Aggregation = "delta"      // what happened inside the window
)

package inject

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/goscope/goscope/internal/format/recording"
)

// Order tells the recorder in a program what to record.
//
// It travels in a file beside the executable, so the program's environment and
// arguments stay its own. The file holds numbers and an absolute path, with spaces
// between them and a NUL after. The recorder answers by appending lines of
// "event unix-nanoseconds value detail". A file that does not end in NUL is
// taken, which keeps children of the same executable from recording.
//
// A deployed binary finds the file through [OrderVariable] instead, or is given the same text through a pipe.
type Order struct {
	MaxBytes  int64
	Duration  time.Duration // 0 for as long as the program runs
	Trace     bool
	TracePath string // an empty file that exists, unless the trace goes down a pipe
	// Rates has 0 for a profiler that stays off.
	Rates recording.Rates

	// Stream says that there is a pipe or a file at StreamFile, without which there is only the trace.
	Stream                     bool
	Period                     time.Duration // between profiles; 0 lets it grow with the program's age
	Goroutines, Leaks, Metrics bool
	// Calls turns the probes of instrumented functions on. Single calls are kept from a duration.
	Calls         bool
	KeepCallsFrom time.Duration
	Holders       Holders
}

// Holders says when the one snapshot of the heap is taken. Its zero value takes none.
type Holders struct {
	// From and To are the sizes of the heap for which it is taken.
	From, To int64
	// At, if not 0, takes it as soon as the heap passes that size, and not only when the program is about to end.
	At int64
}

// StreamFile is where the recorder in an executable sends profiles and metrics.
func StreamFile(executable string) string { return executable + ".goscope-stream" }

func orderFile(executable string) string { return executable + ".goscope" }

// Place leaves the order for the next process that runs executable, which has
// to be started by that absolute path.
func (o Order) Place(executable string) error {
	return os.WriteFile(orderFile(executable), o.Text(), 0o600)
}

// OrderVariable has the path that stands for a deployed binary's own, in the names of its order's files.
const OrderVariable = "GOSCOPE_ORDER"

// Text returns the order as a recorder reads it.
func (o Order) Text() []byte {
	wants := 0
	for bit, wanted := range []bool{
		o.Trace, o.Stream, o.Goroutines, o.Leaks, o.Metrics, o.Calls, o.Calls && kernelTrustsTSC(),
	} {
		if wanted {
			wants |= 1 << bit
		}
	}
	return fmt.Appendf(nil, "%d %d %d %d %d %d %d %d %d %d %d %d %s\x00",
		o.MaxBytes, o.Duration, o.Rates.CPUHz, wants, o.Period, o.Rates.MemBytes, o.Rates.BlockNanos,
		o.Rates.MutexFraction, o.KeepCallsFrom, o.Holders.From, o.Holders.To, o.Holders.At, o.TracePath)
}

// kernelTrustsTSC reports whether the time stamp counter runs steadily, and alike on all processors.
func kernelTrustsTSC() bool {
	// Other systems have none.
	source, _ := os.ReadFile("/sys/devices/system/clocksource/clocksource0/current_clocksource")
	return string(source) == "tsc\n"
}

// Cause is why a recorder ended its recording.
type Cause string

// The causes that a recording's manifest tells apart.
const (
	CausePanic    Cause = "panic"
	CauseDeadlock Cause = "deadlock"
	CauseExec     Cause = "exec" // the program replaced itself with another
	CauseDuration Cause = "duration"
)

// Progress is what a recorder has said so far.
type Progress struct {
	Start      time.Time // zero if it never started
	GoVersion  string
	GOMAXPROCS int
	Cause      Cause
	Finished   bool // the recorder has written its last
	Paused     bool // it is taking a snapshot

	// End is when the trace was closed, and Size how much of it is worth keeping.
	End  time.Time
	Size int64

	// These say how it was closed.
	Flushed  bool
	Capped   bool
	WriteErr error
	// Yielded says that the program wanted the tracer for itself, and TracerTaken that it had it from the start.
	Yielded, TracerTaken bool

	// Ending is when the recorder began to finish. In a window, Rates has those of the block and mutex profilers.
	Ending time.Time
	Rates  recording.Rates

	// The program's own CPU profile may change the sampling rate, or end sampling.
	OtherCPUHz    int
	SamplingEnded bool

	// Tests is nil unless package testing ran. See recording.Manifest.
	Tests     map[string]int
	nameBytes int
	// Benchmarks are the results that package testing has printed.
	Benchmarks []recording.BenchmarkRun
}

// ReadProgress reads the answer to the order that was placed for executable.
func ReadProgress(executable string) (Progress, error) {
	text, err := os.ReadFile(orderFile(executable))
	if err != nil {
		return Progress{}, err
	}
	_, events, _ := strings.Cut(string(text), "\x00")
	return ParseProgress(events), nil
}

// ParseProgress reads a recorder's lines.
func ParseProgress(events string) (p Progress) {
	for line := range strings.Lines(events) {
		line, whole := strings.CutSuffix(line, "\n")
		fields := strings.SplitN(line, " ", 4)
		if !whole || len(fields) < 4 {
			continue
		}
		nanoseconds, timeErr := strconv.ParseInt(fields[1], 10, 64)
		value, valueErr := strconv.ParseInt(fields[2], 10, 64)
		if timeErr == nil && valueErr == nil {
			p.add(fields[0], time.Unix(0, nanoseconds), value, fields[3])
		}
	}
	return p
}

func (p *Progress) add(event string, at time.Time, value int64, detail string) {
	switch event {
	case "start":
		p.Start, p.GOMAXPROCS, p.GoVersion = at, int(value), detail
	case "ending":
		p.Cause, p.Ending = Cause(detail), at
	case "yielded":
		p.Yielded = true
	case "tracer-taken":
		p.TracerTaken = true
	case "capped-near":
		p.Capped = true
	case "block-rate":
		p.Rates.BlockNanos = int(value)
	case "mutex-rate":
		p.Rates.MutexFraction = int(value)
	case "finished":
		p.Finished = true
	case "paused", "resumed":
		p.Paused = event == "paused"
	case "test":
		p.countTest(detail, 1)
	case "test-skipped":
		p.countTest(detail, -1)
	case "test-left-out":
		p.countTest(detail, 0)
	case "benchmark":
		p.addBenchmark(detail)
	case "cpu-rate":
		p.OtherCPUHz, p.SamplingEnded = int(value), value == 0
	case "exec-failed":
		if p.Cause == CauseExec {
			p.Cause, p.End, p.Size, p.Flushed = "", time.Time{}, 0, false
		}
	case "flushed", "capped", "write-failed", "exec":
		if p.End.IsZero() {
			p.End, p.Size = at, value
			p.close(event, detail)
		}
	}
}

func (p *Progress) countTest(name string, runs int) {
	if p.Tests == nil {
		p.Tests = map[string]int{}
	}
	test, _, isSub := strings.Cut(name, "/")
	if test != "" { // the parent of all tests has no name
		p.Tests[test] += runs
	}
	if _, listed := p.Tests[name]; isSub && !listed {
		const perEntry, mostBytes = 16, 1 << 20 // a manifest's size is limited
		p.nameBytes += len(name) + perEntry
		if p.nameBytes > mostBytes {
			return
		}
	}
	if isSub {
		p.Tests[name] += runs
	}
}

func (p *Progress) addBenchmark(result string) {
	const mostApart = 2000 // a manifest's size is limited
	var run recording.BenchmarkRun
	if _, err := fmt.Sscan(result, &run.Ops, &run.Time, &run.CPUTime, &run.Bytes, &run.Allocs, &run.Name); err != nil {
		return
	}
	if n := len(p.Benchmarks); n >= mostApart && p.Benchmarks[n-1].Name == run.Name {
		p.Benchmarks[n-1].Add(run)
	} else {
		p.Benchmarks = append(p.Benchmarks, run)
	}
}

func (p *Progress) close(event, detail string) {
	switch event {
	case "flushed":
		p.Flushed = true
	case "exec":
		p.Flushed, p.Cause = true, CauseExec
	case "capped":
		p.Capped = true
	case "write-failed":
		errno, _ := strconv.Atoi(detail)
		p.WriteErr = syscall.Errno(errno)
	}
}

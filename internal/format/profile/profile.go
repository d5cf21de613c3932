// Package profile holds a quantity by call stack, from a trace or a pprof file,
// and turns it into tables and files.
package profile

import (
	"maps"
	"slices"
	"time"

	pprof "github.com/google/pprof/profile"

	"github.com/goscope/goscope/internal/stack"
)

// Type says what a profile measures.
type Type string

// The types of profile.
const (
	Net       Type = "net"
	Sync      Type = "sync"
	Syscall   Type = "syscall"
	Sched     Type = "sched"
	Wall      Type = "wall"
	Critical  Type = "critical"
	CPU       Type = "cpu"
	Heap      Type = "heap"
	Allocs    Type = "allocs"
	Retained  Type = "retained"
	Block     Type = "block"
	Mutex     Type = "mutex"
	Goroutine Type = "goroutine"
	Leak      Type = "goroutineleak"
	Calls     Type = "calls"
	// Perf is an event that Linux perf sampled.
	Perf Type = "perf"
	// Other is a pprof file that none of Go's profilers wrote.
	Other Type = "other"
)

var (
	// TraceTypes are those that a trace gives.
	TraceTypes = []Type{Net, Sync, Syscall, Sched, CPU, Wall, Critical}
	// Types lists those that can be asked for.
	Types = slices.Concat(TraceTypes, []Type{Heap, Allocs, Retained, Block, Mutex, Goroutine, Leak, Calls, Perf})
)

// Profile is a quantity by call stack. A time is summed over goroutines.
type Profile struct {
	Type     Type
	Measure  Measure
	Start    time.Time     // zero if unknown
	Duration time.Duration // 0 for a snapshot, or for all since the process started
	Period   time.Duration // between CPU samples
	Samples  []Sample
	Warnings []string
	// Profilers is the value of the samples that were left out as a profiler's own.
	Profilers int64

	file *File // where it came from, if from a pprof file
}

// Sample is the value at one stack.
type Sample struct {
	Stack  stack.Stack // innermost first, and not empty
	Value  int64
	Count  int64 // of waits, objects or CPU samples; 0 if not known
	Labels map[string][]string

	// A trace tells these. A CPU profile has no state.
	Group, State string
	OnCPU        bool

	original *pprof.Sample
}

// Add merges in the profile of another process.
func (p *Profile) Add(other *Profile) error {
	if other.Measure != p.Measure {
		return errDifferentMeasures
	}
	p.Duration += other.Duration
	p.Samples = append(p.Samples, other.Samples...)
	if p.file != nil && other.file != nil {
		p.file, _ = Merge(p.file, other.file) // failing that, the samples serve
	} else {
		p.file = nil
	}
	return nil
}

// Total adds up the values and the counts.
func (p *Profile) Total() (value, count int64) {
	for _, s := range p.Samples {
		value, count = value+s.Value, count+s.Count
	}
	return value, count
}

// IsDifference reports whether the values are changes between two profiles, as from
// pprof's -base, or the goroutine profile of net/http/pprof with ?seconds.
func (p *Profile) IsDifference() bool {
	return (p.Type == Goroutine || p.Type == Leak) && p.Duration > 0 ||
		slices.ContainsFunc(p.Samples, func(s Sample) bool { return s.Value < 0 })
}

// AllLabels returns the sample's labels, with its group and state among them.
func (s *Sample) AllLabels() map[string][]string {
	if s.Group == "" && s.State == "" {
		return s.Labels
	}
	labels := map[string][]string{}
	for key, value := range map[string]string{"group": s.Group, "state": s.State} {
		if value != "" {
			labels[key] = []string{value}
		}
	}
	maps.Copy(labels, s.Labels)
	return labels
}

// Truncated reports whether a stack is as deep as Go keeps them, and so has probably lost its outer frames.
func (s *Sample) Truncated(t Type) bool {
	switch t {
	case CPU:
		return len(s.Stack) >= 64
	case Other, Calls, Perf:
		return false
	}
	return len(s.Stack) >= 124 // of 128, less the allocator's own frames
}

// Package profile holds time by call stack, as a table or as a pprof file.
package profile

import (
	"time"

	"github.com/goscope/goscope/internal/trace"
)

// Type says what a profile measures.
type Type string

// The types of profile that a trace gives.
const (
	Net     Type = "net"
	Sync    Type = "sync"
	Syscall Type = "syscall"
	Sched   Type = "sched"
	CPU     Type = "cpu"
	Wall    Type = "wall"
)

// Types lists every type.
var Types = []Type{Net, Sync, Syscall, Sched, CPU, Wall}

// Profile is time by call stack, summed over goroutines.
type Profile struct {
	Type     Type
	Start    time.Time // zero if unknown
	Duration time.Duration
	Period   time.Duration // between CPU samples
	Samples  []Sample
	Warnings []string
}

// Sample is the time that one group of goroutines spent at a stack, in one state.
type Sample struct {
	Stack []trace.Frame // innermost first, and not empty
	Count int64         // of waits or of CPU samples
	Time  time.Duration
	Group string
	State string // empty in a CPU profile
	OnCPU bool
}

// Add merges in the profile of another process.
func (p *Profile) Add(other *Profile) {
	p.Duration += other.Duration
	p.Samples = append(p.Samples, other.Samples...)
}

// Package diagnose turns summaries into findings. Each rule is a file of its
// own; docs/findings.md says what each looks for.
package diagnose

import (
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/trace"
)

// ID names a kind of problem.
type ID string

// The problems.
const (
	UnderusedCores    ID = "underused-cores"
	TinyGoroutines    ID = "tiny-goroutines"
	GCPressure        ID = "gc-pressure"
	Stall             ID = "stall"
	LockContention    ID = "lock-contention"
	ChannelBottleneck ID = "channel-bottleneck"
	GoroutineLeak     ID = "goroutine-leak"
	NetworkWait       ID = "network-wait"
	SchedulerLatency  ID = "scheduler-latency"
	SyscallHeavy      ID = "syscall-heavy"
	StopTheWorld      ID = "stop-the-world"
	Deadlock          ID = "deadlock"
	ForcedGC          ID = "forced-gc"
	MemoryLimit       ID = "memory-limit"
	HeapGrowth        ID = "heap-growth"
	CPUStarved        ID = "cpu-starved"
)

// Severity says how much a finding matters.
type Severity string

// The severities.
const (
	High   Severity = "high"
	Medium Severity = "medium"
	Low    Severity = "low"
)

// CostKind says what a finding's cost is.
type CostKind string

// The kinds of cost.
const (
	Wall    CostKind = "wall"    // of the elapsed time
	Latency CostKind = "latency" // added to one slow request or wake-up
	NoCost  CostKind = "none"    // a leak
)

// Finding is one reason why a program is slow. docs/json.md documents its fields.
type Finding struct {
	ID       ID                 `json:"id"`
	Severity Severity           `json:"severity"`
	Summary  string             `json:"summary"`
	Advice   string             `json:"advice"`
	Culprit  analysis.Place     `json:"culprit,omitzero"`
	CostKind CostKind           `json:"cost_kind"`
	Cost     time.Duration      `json:"cost_ns,omitempty"`
	From     *trace.Time        `json:"from_ns,omitempty"`
	To       *trace.Time        `json:"to_ns,omitempty"`
	Evidence map[string]float64 `json:"evidence"`
	// Command shows the evidence.
	Command string `json:"command"`
	// Symptoms are the findings that this one explains.
	Symptoms []Finding `json:"symptoms,omitempty"`
}

type evidence = map[string]float64

func (f *Finding) during(w analysis.Window) *Finding {
	f.From, f.To = &w.From, &w.To
	return f
}

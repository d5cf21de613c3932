package verdict

import (
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/hang"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// ID names a kind of problem.
type ID string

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
	Latency CostKind = "latency" // of one task, request or wake-up
	NoCost  CostKind = "none"    // a leak
)

// Finding is one reason why a program is slow. docs/reference/json.md documents its fields.
type Finding struct {
	ID       ID       `json:"id"`
	Severity Severity `json:"severity"`
	Summary  string   `json:"summary"`
	Advice   string   `json:"advice"`
	Places
	// Holder is the path of what holds most of a growing heap.
	Holder string `json:"holder,omitempty"`
	// Task is the name of the task that suffers most.
	Task     string             `json:"task,omitempty"`
	CostKind CostKind           `json:"cost_kind"`
	Cost     time.Duration      `json:"cost_ns,omitempty"`
	From     *trace.Time        `json:"from_ns,omitempty"`
	To       *trace.Time        `json:"to_ns,omitempty"`
	Evidence map[string]float64 `json:"evidence"`
	// Waits say who waits for whom in a deadlock.
	Waits []hang.Wait `json:"waits,omitempty"`
	// Command shows the evidence.
	Command string `json:"command"`
	// Symptoms are the findings that this one explains.
	Symptoms []Finding `json:"symptoms,omitempty"`
}

type evidence = map[string]float64

// Places say where a cost arises. Each may be zero.
type Places struct {
	// Culprit is the user's own code, wherever any is on the stack or waits for it.
	Culprit stack.Place `json:"culprit,omitzero"`
	// Inside is the function of a dependency in which the cost arises.
	Inside stack.Place `json:"inside,omitzero"`
	// Via is the function of Go's library that is called from there.
	Via stack.Place `json:"via,omitzero"`
}

// Matching returns the ids, among those given, that are found, as a cause or as a symptom.
func Matching(findings []Finding, ids []ID) (found []ID) {
	for _, f := range findings {
		if slices.Contains(ids, f.ID) {
			found = append(found, f.ID)
		}
		found = append(found, Matching(f.Symptoms, ids)...)
	}
	return found
}

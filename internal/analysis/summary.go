// Package analysis turns the events of a trace into summaries and profiles.
// Each analysis is a consumer in a file of its own, and keeps only aggregates
// and its top instances.
package analysis

import (
	"time"

	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Options choose what a summary covers.
type Options struct {
	Read   trace.Options
	Window Window
	// Filter and Goroutine, an id, shorten the summary's lists; no total changes.
	Filter    Filter
	Goroutine uint64
	// Top is how many instances of each thing to keep: at least 1.
	Top int
	// RankBy are the states by whose time groups and goroutines are ranked.
	RankBy trace.StateSet
	// MMU lists what counts against the program: MMUPauses and the like.
	MMU []string
	// Task, if set, is the task whose critical path the summary has, instead of the program's.
	Task trace.TaskID
	// Trail asks which goroutines that path goes through.
	Trail bool
	// Modules tell the user's own code from dependencies.
	Modules stack.Modules
	// CPUHz is the rate of the CPU samples, or 0 for Go's default.
	CPUHz int
	// JournalMemory is how many bytes of history stay in memory, or 0 for the default.
	JournalMemory int
}

// Summary is the model behind every form of the report. docs/reference/json.md documents its fields.
type Summary struct {
	Warnings     []string      `json:"-"`
	Trace        Trace         `json:"trace"`
	Groups       []Group       `json:"groups"`
	Tasks        []Annotation  `json:"tasks"`
	Regions      []Annotation  `json:"regions"`
	Logs         []LogCategory `json:"logs"`
	GC           GC            `json:"gc"`
	Processors   *Processors   `json:"processors,omitempty"`
	SchedLatency SchedLatency  `json:"sched_latency"`
	CPU          *CPU          `json:"cpu,omitempty"`
	Path         *Path         `json:"critical_path,omitempty"`
	Signals      *Signals      `json:"-"`
}

// Trace describes the stretch of trace that was analysed.
type Trace struct {
	Duration   time.Duration `json:"duration_ns"`
	Goroutines int64         `json:"goroutines"`
	From       trace.Time    `json:"from_ns"`
	To         trace.Time    `json:"to_ns"`
	Format     string        `json:"format"`
	Start      time.Time     `json:"start,omitzero"`
	Origin     int64         `json:"-"` // as in trace.Info
	// Cut says that the window reaches to where the file is damaged or cut short.
	Cut bool `json:"-"`
	// Partial says that the window reaches to the trace's end, and the recording went on after that.
	Partial bool `json:"partial,omitempty"`
}

// Signals are the measurements that only findings are made from.
type Signals struct {
	// Groups and Annotations are whole, whatever a Filter leaves in the summary.
	Groups      []Group
	Annotations []Annotation
	watchResult
	Collections
	Locks Locks
	// Sampled is where the program ran: by CPU samples, or else by preemptions.
	Sampled []Weighted
	// Program is the critical path of the window, whichever the summary shows. It is nil if the history was lost.
	Program *Path
}

// Package analysis makes the summary of a trace in one pass, from the analyses in the packages under it.
package analysis

import (
	"time"

	"github.com/goscope/goscope/internal/analysis/annotation"
	"github.com/goscope/goscope/internal/analysis/cpu"
	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/analysis/filter"
	"github.com/goscope/goscope/internal/analysis/gc"
	"github.com/goscope/goscope/internal/analysis/groups"
	"github.com/goscope/goscope/internal/analysis/locks"
	"github.com/goscope/goscope/internal/analysis/procs"
	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/analysis/watch"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Options choose what a summary covers.
type Options struct {
	Read   trace.Options
	Window trace.Window
	// Filter and Goroutine, an id, shorten the summary's lists; no total changes.
	Filter    filter.Names
	Goroutine uint64
	// Top is how many instances of each thing to keep: at least 1.
	Top int
	// RankBy are the states by whose time groups and goroutines are ranked.
	RankBy trace.StateSet
	// MMU lists what counts against the program: MMUPauses and the like.
	MMU []string
	// Task, if set, is the task whose critical path the summary has, instead of the program's.
	Task trace.TaskID
	// PathGoroutines asks which goroutines that path goes through.
	PathGoroutines bool
	// Modules tell the user's own code from dependencies.
	Modules stack.Modules
	// CPUHz is the rate of the CPU samples, or 0 for Go's default.
	CPUHz int
	// JournalMemory is how many bytes of history stay in memory, or 0 for the default.
	JournalMemory int
	// Indexes asks for the summary's Index, and Index is that of an earlier one.
	Indexes bool
	Index   *Index
}

func (opts *Options) listed() critical.Options {
	return critical.Options{Top: opts.Top, Goroutines: opts.PathGoroutines}
}

// Summary is the model behind every form of the report. docs/reference/json.md documents its fields.
type Summary struct {
	Warnings     []string                 `json:"-"`
	Trace        Trace                    `json:"trace"`
	Groups       []groups.Group           `json:"groups"`
	Tasks        []annotation.Annotation  `json:"tasks"`
	Regions      []annotation.Annotation  `json:"regions"`
	Logs         []annotation.LogCategory `json:"logs"`
	GC           gc.GC                    `json:"gc"`
	Processors   *procs.Processors        `json:"processors,omitempty"`
	SchedLatency groups.SchedLatency      `json:"sched_latency"`
	CPU          *cpu.CPU                 `json:"cpu,omitempty"`
	Path         *critical.Path           `json:"critical_path,omitempty"`
	Signals      *Signals                 `json:"-"`
	// Index is nil unless it was asked for, for a format before 1.22, and with very many tasks or regions open.
	Index *Index `json:"-"`
}

// Trace describes the stretch of trace that was analysed.
type Trace struct {
	Duration   time.Duration `json:"duration_ns"`
	Goroutines int64         `json:"goroutines"`
	// Alive counts those of the goroutines that had not exited at the end.
	Alive  int64         `json:"goroutines_alive"`
	From   trace.Time    `json:"from_ns"`
	To     trace.Time    `json:"to_ns"`
	Format string        `json:"format"`
	Start  time.Time     `json:"start,omitzero"`
	Origin int64         `json:"-"` // as in trace.Info
	Stages []trace.Stage `json:"-"`
	// EventRate is the mean number of events in a second of the whole trace.
	EventRate float64 `json:"-"`
	// Cut says that the window reaches to where the file is damaged or cut short.
	Cut bool `json:"-"`
	// Partial says that the window reaches to the trace's end, and the recording went on after that.
	Partial bool `json:"partial,omitempty"`
}

// Signals are the measurements that only findings are made from.
type Signals struct {
	// Groups and Annotations are whole, whatever a Filter leaves in the summary.
	Groups      []groups.Group
	Annotations []annotation.Annotation
	watch.Result
	gc.Collections
	Locks locks.Locks
	// Sampled is where the program ran: by CPU samples, or else by preemptions.
	Sampled []tally.Weighted
	// Program is the critical path of the window, whichever the summary shows. It is nil if the history was lost.
	Program *critical.Path
}

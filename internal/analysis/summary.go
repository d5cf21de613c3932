// Package analysis turns the events of a trace into summaries and profiles.
// Each analysis is a consumer in a file of its own, and keeps only aggregates
// and its top instances.
package analysis

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/journal"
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

func (o *Options) samplePeriod() time.Duration { return samplePeriod(o.CPUHz) }

func (o *Options) journalMemory() int { return cmp.Or(o.JournalMemory, journal.DefaultMemory) }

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

// summarizer holds the consumers of one pass.
type summarizer struct {
	goroutines  *goroutines
	annotations *annotations
	mmu         *mmu
	gc          *gcCycles
	heap        *heapSize
	processors  *processors
	hotspots    *hotspots
	logs        *logs
	signals     signaller
}

func (s *summarizer) start(opts *Options) []trace.Consumer {
	*s = summarizer{
		goroutines:  newGoroutines(opts),
		annotations: newAnnotations(opts),
		mmu:         newMMU(opts.Window, opts.MMU),
		gc:          newGCCycles(opts.Window),
		heap:        newHeapSize(opts.Window),
		processors:  newProcessors(opts.Window),
		hotspots:    &hotspots{window: opts.Window},
		logs:        &logs{opts: opts},
		signals:     s.signals,
	}
	return append([]trace.Consumer{s.goroutines, s.mmu, s.gc, s.heap, s.processors, s.hotspots, s.logs}, s.signals.start(opts, s.annotations)...)
}

// read runs consumers over a bounded window, and returns the part of it that the trace covers.
// It reads to the end: the name of a group, or a region that spans the window, may only show later.
func read(ctx context.Context, src trace.Source, opts trace.Options, window Window, start func() []trace.Consumer) (*trace.Info, Window, error) {
	info, err := trace.Read(ctx, src, opts, start)
	if err != nil {
		return nil, window, err
	}
	window, err = window.within(info.Duration)
	return info, window, err
}

// Summarize analyses a trace in one pass.
func Summarize(ctx context.Context, src trace.Source, opts Options) (*Summary, error) {
	opts.Window = opts.Window.bounded()
	var s summarizer
	defer s.signals.close()
	info, window, err := read(ctx, src, opts.Read, opts.Window, func() []trace.Consumer { return s.start(&opts) })
	if err != nil {
		return nil, err
	}
	groups, users, all := s.goroutines.result()
	summary := &Summary{
		Warnings:     slices.Concat(info.Warnings, s.annotations.warnings(info.Symbols)),
		Trace:        Trace{Duration: window.Length(), From: window.From, To: window.To, Format: info.Version.String(), Start: info.Start.UTC(), Origin: info.Origin, Cut: info.Cut && window.To == info.Duration},
		Groups:       groups,
		Tasks:        s.annotations.result("task", s.annotations.taskTotals, info.Symbols),
		Regions:      s.annotations.result("region", s.annotations.regionTotals, info.Symbols),
		Logs:         s.logs.result(),
		GC:           s.gc.result(&all, info.Symbols),
		Processors:   s.processors.result(window, &users, &all),
		SchedLatency: s.goroutines.latency.result(),
		CPU:          s.hotspots.result(opts.Top, info.Symbols),
	}
	summary.GC.Heap, summary.GC.MMU = s.heap.result(window), s.mmu.result(window)
	summary.GC.MMUCounts = append([]string{}, opts.MMU...)
	for _, group := range groups {
		summary.Trace.Goroutines += group.Count
	}
	if err := s.signals.complete(summary, s.annotations, &opts, info.Symbols); err != nil {
		return nil, err
	}
	summary.Signals.Sampled = s.hotspots.activity.result(info.Symbols)
	summary.Signals.Groups, summary.Signals.Annotations = slices.Clone(groups), slices.Concat(summary.Tasks, summary.Regions)
	if err := summary.narrow(opts.Filter, opts.Goroutine); err != nil {
		return nil, err
	}
	return summary, nil
}

func (s *Summary) narrow(filter Filter, goroutine uint64) error {
	if goroutine != 0 {
		s.Groups = slices.DeleteFunc(s.Groups, func(g Group) bool { return len(g.Goroutines) == 0 })
		if len(s.Groups) == 0 {
			return &NoMatchError{fmt.Sprintf("there is no goroutine %d", goroutine)}
		}
	}
	nameOf := func(a Annotation) string { return a.Name }
	return cmp.Or(
		keepNamed(&s.Groups, "goroutine group", filter.Group, func(g Group) string { return g.Name }),
		keepNamed(&s.Tasks, "task", filter.Task, nameOf),
		keepNamed(&s.Regions, "region", filter.Region, nameOf),
	)
}

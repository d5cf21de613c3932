// Package spans finds the spans of a distributed trace in one execution trace, with their critical paths.
package spans

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/analysis/history"
	"github.com/goscope/goscope/internal/analysis/tasks"
	"github.com/goscope/goscope/internal/analysis/watch"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Spans is the part of a distributed trace that one execution trace holds.
type Spans struct {
	Start    time.Time // of the execution trace; zero if it has no wall clock
	List     []*Span
	Warnings []string

	walker *critical.Walker // whose journal is closed
}

// Span is a task that stands for a span. One whose beginning is missing has no name, and no parent.
type Span struct {
	tasks.Instance
	IDs  tasks.SpanIDs
	Name string
	// CutAtStart and CutAtEnd say which of its ends the trace lacks.
	CutAtStart, CutAtEnd bool
	// Producer and Consumer say that it sends or takes a message, for which nobody waits.
	Producer, Consumer bool
	// Nested says that its task lies inside its parent's, so that its parent's path covers it.
	Nested bool

	// Steps are its critical path from Arrival to its end, in order and without a gap. A nested one has none.
	Steps []Step
	// Arrival is when the network woke the goroutine that went on to begin it, or else its Start.
	Arrival trace.Time
	// Calling covers its own waits for another process, and Answered says that an answer ended the last.
	Calling  trace.Window
	Answered bool

	begin, end history.Moment
	ender      uint64 // the goroutine that ended it, or else the one that began it
}

// End returns when the span ended, or was cut.
func (s *Span) End() trace.Time { return s.Start + s.Duration }

// Each shows the ids of every span in a trace to a function. It is much quicker than FindSpans.
func Each(ctx context.Context, src trace.Source, opts trace.Options, start func(),
	each func(tasks.SpanIDs)) (*trace.Info, error) {
	return trace.Read(ctx, src, opts, func() []trace.Consumer {
		start()
		return []trace.Consumer{spanLister(each)}
	})
}

type spanLister func(tasks.SpanIDs)

func (each spanLister) Consume(c *trace.Chunk) {
	for _, e := range c.Of(trace.Kinds(trace.Log)) {
		if ids := tasks.SpanIn(c, e); ids.Valid() {
			each(ids)
		}
	}
}

// Find returns the spans of the distributed traces that pass a test, with their critical paths.
func Find(ctx context.Context, src trace.Source, read trace.Options, cpuHz int,
	wanted func(tasks.TraceID) bool) (*Spans, error) {
	window := trace.Window{}.Bounded()
	var finder *finder
	var watched *watch.Watcher
	defer func() { finder.close() }()
	info, err := trace.Read(ctx, src, read, func() []trace.Consumer {
		finder.close()
		finder, watched = newFinder(window, wanted), watch.NewWatcher(window, stack.Modules{})
		return []trace.Consumer{finder, watched}
	})
	if err != nil {
		return nil, err
	}
	spans := &Spans{
		Start: info.Start, List: finder.list, Warnings: slices.Clone(info.Warnings),
		walker: critical.NewWalker(finder.history, watched, &info.Symbols, stack.Modules{}, cpuHz),
	}
	spans.walk(finder.cuts, watched, &info.Symbols)
	if err := spans.walker.Err(); err != nil {
		return nil, fmt.Errorf("there is no critical path, because %w", err)
	}
	return spans, nil
}

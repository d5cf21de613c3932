package analysis

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Spans is the part of a distributed trace that one execution trace holds.
type Spans struct {
	Start    time.Time // of the execution trace; zero if it has no wall clock
	List     []*Span
	Warnings []string

	walker *walker // without its journal
	opts   *Options
}

// Span is a task that stands for a span. One whose beginning is missing has no name, and no parent.
type Span struct {
	Instance
	IDs  SpanIDs
	Name string
	// CutAtStart and CutAtEnd say which of its ends the trace lacks.
	CutAtStart, CutAtEnd bool
	// Producer and Consumer say that it sends or takes a message, for which nobody waits.
	Producer, Consumer bool
	// Nested says that its task lies inside its parent's, so that its parent's path covers it.
	Nested bool

	// Steps are its critical path from Arrival to its end, in order and without a gap. A nested one has none.
	Steps []SpanStep
	// Arrival is when the network woke the goroutine that went on to begin it, or else its Start.
	Arrival trace.Time
	// Calling covers its own waits for another process, and Answered says that an answer ended the last.
	Calling  Window
	Answered bool

	begin, end moment
	ender      uint64 // the goroutine that ended it, or else the one that began it
}

// End returns when the span ended, or was cut.
func (s *Span) End() trace.Time { return s.Start + s.Duration }

// EachSpan shows the ids of every span in a trace to a function. It is much quicker than FindSpans.
func EachSpan(ctx context.Context, src trace.Source, opts trace.Options, start func(), each func(SpanIDs)) (*trace.Info, error) {
	return trace.Read(ctx, src, opts, func() []trace.Consumer {
		start()
		return []trace.Consumer{spanLister(each)}
	})
}

type spanLister func(SpanIDs)

func (each spanLister) Consume(c *trace.Chunk) {
	for _, e := range c.Of(trace.Kinds(trace.Log)) {
		if ids := spanIn(c, e); ids.valid() {
			each(ids)
		}
	}
}

func spanIn(c *trace.Chunk, log *trace.Event) SpanIDs {
	if c.Symbols.Name(log.Name) != SpanCategory {
		return SpanIDs{}
	}
	return parseSpanIDs(string(c.Message(log)))
}

// FindSpans returns the spans of the distributed traces that pass a test, with their critical paths.
func FindSpans(ctx context.Context, src trace.Source, read trace.Options, cpuHz int, wanted func(TraceID) bool) (*Spans, error) {
	opts := &Options{Window: Window{}.bounded(), Trail: true, CPUHz: cpuHz}
	var signals signaller
	defer signals.close()
	var finder *spanFinder
	info, err := trace.Read(ctx, src, read, func() []trace.Consumer {
		a := newAnnotations(opts)
		finder = &spanFinder{
			annotations: a, wanted: wanted, cuts: map[uint64]moment{},
			own: map[trace.TaskID]*Span{}, inside: map[trace.TaskID]*Span{}, older: map[trace.TaskID]*Span{},
		}
		a.spans, a.each = finder, finder.close
		consumers := signals.start(opts, a)
		signals.history.keepsCuts = true
		return consumers
	})
	if err != nil {
		return nil, err
	}
	spans := &Spans{
		Start: info.Start, List: finder.list, Warnings: slices.Clone(info.Warnings),
		walker: newWalker(signals.history.journal, signals.watcher, stack.Modules{}, &info.Symbols), opts: opts,
	}
	spans.walk(finder.cuts)
	if err := spans.walker.journal.Err(); err != nil {
		return nil, fmt.Errorf("there is no critical path, because %w", err)
	}
	spans.walker.journal = nil
	return spans, nil
}

// spanFinder picks the tasks that stand for the wanted spans, as annotations follows them.
type spanFinder struct {
	*annotations
	wanted func(TraceID) bool
	list   []*Span
	// own has the tasks of the spans. inside also has the tasks under those, each with its nearest span.
	own, inside map[trace.TaskID]*Span
	// older has the parent tasks that may be spans from before the trace. Each is one if the trace has its end.
	older map[trace.TaskID]*Span
	// cuts has the last moment of each goroutine that outlives the trace, by its id.
	cuts map[uint64]moment
}

// consume stands in for the Consume of annotations, so that other analyses pay nothing for spans.
func (f *spanFinder) consume(c *trace.Chunk) {
	events, next := c.Events(), 0
	for i, e := range c.Of(annotationKinds) {
		f.follow(events[next:i])
		f.here, next = moment{f.history.heads[i], e.Time, e.Stack}, i+1
		f.note(c, e)
		f.annotate(c, e)
	}
	f.follow(events[next:])
	for _, e := range c.Of(trace.Kinds(trace.GoCut)) { // no other goroutine gets its slot
		g := &f.history.live[e.G]
		f.cuts[g.open.Owner] = moment{g.head, e.Time, g.open.Stack}
	}
}

func (f *spanFinder) note(c *trace.Chunk, e *trace.Event) {
	switch e.Kind {
	case trace.TaskBegin:
		if s := f.inside[e.Parent()]; s != nil {
			f.inside[e.Task()] = s
		}
	case trace.Log:
		if s := f.own[e.Task()]; s == nil {
			if ids := spanIn(c, e); ids.valid() && f.wanted(ids.Trace) {
				f.begin(e.Task(), ids)
			}
		} else if c.Symbols.Name(e.Name) == kindCategory {
			kind := string(c.Message(e))
			s.Producer, s.Consumer = kind == "producer", kind == "consumer"
		}
	case trace.TaskEnd:
		for _, s := range []*Span{f.own[e.Task()], f.older[e.Task()]} {
			if s != nil && s.CutAtEnd {
				s.CutAtEnd, s.end, s.ender = false, f.here, f.workers[e.G].id
			}
		}
	}
}

func (f *spanFinder) begin(id trace.TaskID, ids SpanIDs) {
	slot := f.tasks.Find(uint64(id))
	if slot == slab.None {
		if id != trace.NoTask { // the trace begins between the task and its log
			f.older[id] = &Span{IDs: ids, CutAtStart: true, CutAtEnd: true}
		}
		return
	}
	t, outer := f.tasks.At(slot), f.inside[id]
	s := &Span{IDs: ids, CutAtEnd: true, Nested: outer != nil && outer.IDs.Span == ids.Parent, begin: f.here, ender: t.ownerID}
	f.own[id], f.inside[id], s.begin.stack = s, s, t.stack
	if outer == nil && t.parent != trace.NoTask && ids.Parent != [8]byte{} && f.older[t.parent] == nil && f.tasks.Find(uint64(t.parent)) == slab.None {
		f.older[t.parent] = &Span{IDs: SpanIDs{Trace: ids.Trace, Span: ids.Parent}, CutAtStart: true, CutAtEnd: true}
	}
}

func (f *spanFinder) close(isTask bool, name trace.NameID, in instance) {
	if !isTask {
		return
	}
	s := f.own[in.task]
	if name == olderName {
		s = f.older[in.task]
	}
	if s == nil || s.Task != trace.NoTask {
		return
	}
	s.Instance, s.Name = in.export(*f.symbols), olderTaskName
	if name != olderName {
		s.Name = f.symbols.Name(name)
	}
	f.list = append(f.list, s)
}

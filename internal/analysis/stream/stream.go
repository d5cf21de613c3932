// Package stream gives all of a trace, with its tasks and regions, to a writer of another format.
package stream

import (
	"context"

	"github.com/goscope/goscope/internal/analysis/tasks"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

// Sink takes all of a trace, piece by piece, from one goroutine at a time. Each part may be nil,
// and none may keep its arguments. The first error ends the stream.
type Sink struct {
	Chunk func(*trace.Chunk) error
	// Closed is told of the tasks and regions that closed in a chunk, before Chunk is given it.
	Closed func(*Closed) error
	// Nesting, if set beside Closed, is called in step with it.
	Nesting tasks.Nesting
}

// Closed is a task or a region that has ended, or that the trace leaves open, with the figures that a summary gives it.
type Closed struct {
	tasks.Instance
	IsTask bool
	// Request is empty unless the task stands for one.
	Request trace.Request
	Name    string
	Stack   trace.StackID  // where it began
	Region  tasks.RegionID // 0 for a task, and for a region that began before the trace
	// Span is the span of a distributed trace that a task stands for, if any.
	Span    tasks.SpanIDs
	Symbols *trace.Symbols
}

// Read reads a trace for a writer of another format. It keeps only what is open.
// With Closed, its warnings include the misuses of tasks and regions.
func Read(ctx context.Context, src trace.Source, opts trace.Options, sink Sink) (*trace.Info, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s := &streamer{ctx: ctx, stop: stop, sink: sink}
	s.tracker = tasks.NewTracker(trace.Window{}.Bounded(), s)
	info, err := trace.ReadOnce(ctx, src, opts, s)
	if cause := context.Cause(ctx); cause != nil {
		return nil, cause
	}
	if err == nil {
		info.Warnings = append(info.Warnings, s.tracker.Warnings(info.Symbols)...)
	}
	return info, err
}

type streamer struct {
	ctx     context.Context
	stop    context.CancelCauseFunc
	sink    Sink
	tracker *tasks.Tracker
	symbols *trace.Symbols
}

func (s *streamer) Consume(c *trace.Chunk) {
	s.symbols = &c.Symbols
	if s.sink.Nesting != nil {
		for i := range c.Events() {
			s.tracker.Nest(c, &c.Events()[i], s.sink.Nesting)
			s.tracker.Step(c, i)
		}
	} else if s.sink.Closed != nil {
		s.tracker.Consume(c)
	}
	if s.sink.Chunk != nil {
		s.tell(func() error { return s.sink.Chunk(c) })
	}
}

func (*streamer) Works(slab.Slot, tasks.Role, trace.TaskID, trace.NameID, trace.Time, int) {}

func (s *streamer) Closed(in *tasks.Record) {
	closed := Closed{
		Instance: in.Export(*s.symbols), IsTask: in.IsTask, Request: in.Request, Name: tasks.NameOf(in.Name, *s.symbols),
		Stack: in.Stack, Region: in.Region, Symbols: s.symbols,
	}
	closed.Span = tasks.SpanOf(closed.Logs)
	s.tell(func() error { return s.sink.Closed(&closed) })
}

func (s *streamer) tell(sink func() error) {
	if s.ctx.Err() != nil {
		return
	}
	if err := sink(); err != nil {
		s.stop(err)
	}
}

// Package stream gives all of a trace, with its tasks and regions, to a writer of another format.
package stream

import (
	"context"

	"github.com/goscope/goscope/internal/analysis/tasks"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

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

// Read gives each chunk of a trace to a function, after the tasks and regions that closed in it. It keeps only what
// is open, and its warnings include their misuses. The functions are called from one goroutine at a time, and
// may not keep their arguments. The first error ends the stream.
func Read(
	ctx context.Context, src trace.Source, opts trace.Options,
	closed func(*Closed) error, chunk func(*trace.Chunk) error,
) (*trace.Info, error) {
	s := &streamer{closed: closed}
	return s.read(ctx, src, opts, func(c *trace.Chunk) {
		s.tracker.Consume(c)
		s.tell(func() error { return chunk(c) })
	})
}

// ReadNested is Read for a writer that needs only the tasks and regions, and how they nest.
func ReadNested(
	ctx context.Context, src trace.Source, opts trace.Options, closed func(*Closed) error, nesting tasks.Nesting,
) (*trace.Info, error) {
	s := &streamer{closed: closed}
	return s.read(ctx, src, opts, func(c *trace.Chunk) {
		for i := range c.Events() {
			s.tracker.Nest(c, &c.Events()[i], nesting)
			s.tracker.Step(c, i)
		}
	})
}

type streamer struct {
	closed  func(*Closed) error
	consume func(*trace.Chunk)
	ctx     context.Context
	stop    context.CancelCauseFunc
	tracker *tasks.Tracker
	symbols *trace.Symbols
}

func (s *streamer) read(
	ctx context.Context, src trace.Source, opts trace.Options, consume func(*trace.Chunk),
) (*trace.Info, error) {
	s.ctx, s.stop = context.WithCancelCause(ctx)
	defer s.stop(nil)
	s.consume, s.tracker = consume, tasks.NewTracker(trace.Window{}.Bounded(), s)
	info, err := trace.ReadOnce(s.ctx, src, opts, s)
	if cause := context.Cause(s.ctx); cause != nil {
		return nil, cause
	}
	if err == nil {
		info.Warnings = append(info.Warnings, s.tracker.Warnings(info.Symbols)...)
	}
	return info, err
}

func (s *streamer) Consume(c *trace.Chunk) {
	s.symbols = &c.Symbols
	s.consume(c)
}

func (*streamer) Works(slab.Slot, tasks.Role, trace.TaskID, trace.NameID, trace.Time, int) {}

func (s *streamer) Closed(in *tasks.Record) {
	closed := Closed{
		Instance: in.Export(*s.symbols), IsTask: in.IsTask, Request: in.Request,
		Name: tasks.NameOf(in.Name, *s.symbols), Stack: in.Stack, Region: in.Region, Symbols: s.symbols,
	}
	closed.Span = tasks.SpanOf(closed.Logs)
	s.tell(func() error { return s.closed(&closed) })
}

func (s *streamer) tell(sink func() error) {
	if s.ctx.Err() != nil {
		return
	}
	if err := sink(); err != nil {
		s.stop(err)
	}
}

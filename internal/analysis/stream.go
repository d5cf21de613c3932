package analysis

import (
	"context"

	"github.com/goscope/goscope/internal/format/trace"
)

// Sink takes all of a trace, piece by piece, from one goroutine at a time. Each part may be nil,
// and none may keep its arguments. The first error ends the stream.
type Sink struct {
	Chunk func(*trace.Chunk) error
	// Closed is told of the tasks and regions that closed in a chunk, before Chunk is given it.
	Closed func(*Closed) error
	// Nesting, if set beside Closed, is called in step with it.
	Nesting Nesting
}

// Closed is a task or a region that has ended, or that the trace leaves open, with the figures that a summary gives it.
type Closed struct {
	Instance
	IsTask bool
	Name   string
	Stack  trace.StackID // where it began
	Region RegionID      // 0 for a task, and for a region that began before the trace
	// Span is the span of a distributed trace that a task stands for, if any.
	Span    SpanIDs
	Symbols *trace.Symbols
}

// Stream reads a trace for a writer of another format. It keeps only what is open.
// With Closed, its warnings include the misuses of tasks and regions.
func Stream(ctx context.Context, src trace.Source, opts trace.Options, sink Sink) (*trace.Info, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s := &streamer{ctx: ctx, stop: stop, chunk: sink.Chunk}
	if sink.Closed != nil {
		s.annotations = newAnnotations(&Options{Window: Window{}.bounded()})
		s.annotations.nesting = sink.Nesting
		s.annotations.each = func(isTask bool, name trace.NameID, in instance) {
			s.tell(func() error { return sink.Closed(s.annotations.closed(isTask, name, &in)) })
		}
	}
	info, err := trace.ReadOnce(ctx, src, opts, s)
	if cause := context.Cause(ctx); cause != nil {
		return nil, cause
	}
	if err == nil && s.annotations != nil {
		info.Warnings = append(info.Warnings, s.annotations.warnings(info.Symbols)...)
	}
	return info, err
}

type streamer struct {
	ctx         context.Context
	stop        context.CancelCauseFunc
	chunk       func(*trace.Chunk) error
	annotations *annotations
}

func (s *streamer) Consume(c *trace.Chunk) {
	if s.annotations != nil {
		s.annotations.Consume(c)
	}
	if s.chunk != nil {
		s.tell(func() error { return s.chunk(c) })
	}
}

func (s *streamer) tell(sink func() error) {
	if s.ctx.Err() != nil {
		return
	}
	if err := sink(); err != nil {
		s.stop(err)
	}
}

func (a *annotations) closed(isTask bool, name trace.NameID, in *instance) *Closed {
	closed := Closed{Instance: in.export(*a.symbols), IsTask: isTask, Name: olderTaskName, Stack: in.stack, Region: in.region, Symbols: a.symbols}
	if name != olderName {
		closed.Name = a.symbols.Name(name)
	}
	closed.Span = spanOf(closed.Logs)
	return &closed
}

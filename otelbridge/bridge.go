// Package otelbridge makes each OpenTelemetry span a task in Go's execution
// trace, with the span's ids, so that 'goscope report -trace-id' can find a
// request and follow it across services.
//
//	provider := sdktrace.NewTracerProvider(...)
//	otel.SetTracerProvider(otelbridge.Wrap(provider))
package otelbridge

import (
	"context"
	runtimetrace "runtime/trace"
	"sync/atomic"

	"go.opentelemetry.io/otel/trace"
)

// Wrap returns a provider whose spans, sampled or not, are also runtime/trace
// tasks. The context of a span carries its task, so regions, logs and other
// tasks nest in it.
//
// While no execution trace runs, the spans are p's own. While one does they are
// wrapped, so a type assertion to one of the SDK's interfaces fails, and
// IsRecording is true until they end. Span processors are still given p's own,
// and p samples and exports as before. Shut down and flush p itself.
func Wrap(p trace.TracerProvider) trace.TracerProvider {
	if wrapped, ok := p.(*provider); ok {
		return wrapped
	}
	return &provider{p}
}

// The wrappers embed what they wrap, so they have the methods that later releases of OpenTelemetry add.
type provider struct{ trace.TracerProvider }

func (p *provider) Tracer(name string, opts ...trace.TracerOption) trace.Tracer {
	return &tracer{p.TracerProvider.Tracer(name, opts...), p}
}

type tracer struct {
	trace.Tracer
	provider *provider
}

func (t *tracer) Start(ctx context.Context, name string, opts ...trace.SpanStartOption) (context.Context, trace.Span) {
	if !runtimetrace.IsEnabled() || ctx == nil {
		return t.Tracer.Start(ctx, name, opts...)
	}
	// The SDK counts a span's children only if it finds its own type.
	if parent, ok := trace.SpanFromContext(ctx).(interface{ unwrap() trace.Span }); ok {
		ctx = trace.ContextWithSpan(ctx, parent.unwrap())
	}
	parent, parentTask := trace.SpanContextFromContext(ctx), taskOf(ctx)
	ctx, started := t.Tracer.Start(ctx, name, opts...)
	ids := started.SpanContext()
	if !ids.IsValid() || ids.SpanID() == parent.SpanID() { // a no-op provider hands back the parent
		return ctx, started
	}

	var wrapped trace.Span
	if taskOf(ctx) != parentTask { // the SDK makes a task, without ids, for each span that it records
		wrapped = &span{started, t.provider}
	} else {
		own := &spanWithTask{span: span{started, t.provider}}
		ctx, own.task = runtimetrace.NewTask(ctx, name)
		wrapped = own
	}
	config := trace.NewSpanStartConfig(opts...)
	logSpan(ctx, ids, parent, config.SpanKind())
	return trace.ContextWithSpan(ctx, wrapped), wrapped
}

// span leaves End to what it embeds: the SDK records a panic only if its End is the deferred call.
type span struct {
	trace.Span
	provider *provider
}

// TracerProvider keeps the bridge in the way of libraries, such as
// otelhttp, that take their provider from the parent span.
func (s *span) TracerProvider() trace.TracerProvider { return s.provider }

func (s *span) unwrap() trace.Span { return s.Span }

// spanWithTask is a span for which the bridge made the task.
type spanWithTask struct {
	span
	task  *runtimetrace.Task
	ended atomic.Bool
}

// IsRecording holds for a span that is not sampled too, since libraries such as otelgrpc end only those that record.
func (s *spanWithTask) IsRecording() bool { return !s.ended.Load() }

func (s *spanWithTask) End(opts ...trace.SpanEndOption) {
	if !s.ended.Swap(true) {
		s.task.End()
	}
	s.Span.End(opts...)
}

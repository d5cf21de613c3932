package otelbridge

import (
	"bytes"
	"context"
	"io"
	runtimetrace "runtime/trace"
	"testing"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"
)

// traced returns the execution trace of a function, in which each logged text appears as it is.
func traced(t *testing.T, f func()) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := runtimetrace.Start(&out); err != nil {
		t.Fatal(err)
	}
	defer runtimetrace.Stop()
	f()
	runtimetrace.Stop()
	return out.Bytes()
}

func idsOf(s trace.Span) string {
	return s.SpanContext().TraceID().String() + "-" + s.SpanContext().SpanID().String()
}

func TestEachSpanIsOneTaskWithItsIDs(t *testing.T) {
	for _, sampler := range []sdktrace.Sampler{sdktrace.AlwaysSample(), sdktrace.NeverSample()} {
		tracer := Wrap(Wrap(sdktrace.NewTracerProvider(sdktrace.WithSampler(sampler)))).Tracer("test")
		var root, child, newRoot trace.Span
		out := traced(t, func() {
			var ctx, inner context.Context
			ctx, root = tracer.Start(context.Background(), "root")
			inner, child = trace.SpanFromContext(ctx).TracerProvider().Tracer("library").
				Start(ctx, "child", trace.WithSpanKind(trace.SpanKindProducer))
			_, newRoot = tracer.Start(ctx, "new root", trace.WithNewRoot())
			if taskOf(ctx) == nil || taskOf(inner) == taskOf(ctx) {
				t.Errorf("%s: the contexts have the tasks %v and %v", sampler.Description(), taskOf(ctx), taskOf(inner))
			}
			if _, madeTask := root.(*spanWithTask); madeTask == root.SpanContext().IsSampled() {
				t.Errorf("%s: the bridge made a task: %v; so did the SDK: %v", sampler.Description(), madeTask,
					root.SpanContext().IsSampled())
			}
		})
		for text, want := range map[string]bool{
			idsOf(root): true, idsOf(child) + "-" + root.SpanContext().SpanID().String(): true, kindCategory: true,
			"producer":      true,
			sampledCategory: !root.SpanContext().IsSampled(),
			idsOf(newRoot):  true, idsOf(newRoot) + "-" + root.SpanContext().SpanID().String(): false,
		} {
			if bytes.Contains(out, []byte(text)) != want {
				t.Errorf("%s: %q is in the trace: %v", sampler.Description(), text, !want)
			}
		}
	}
}

func TestTheSDKStillSeesPanicsAndChildren(t *testing.T) {
	recorder := tracetest.NewSpanRecorder()
	tracer := Wrap(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder))).Tracer("test")
	traced(t, func() {
		defer func() { _ = recover() }()
		ctx, root := tracer.Start(context.Background(), "root")
		defer root.End()
		_, child := tracer.Start(ctx, "child")
		child.End()
		panic("out of stock")
	})
	ended := recorder.Ended()
	if len(ended) != 2 || ended[0].Parent().SpanID() != ended[1].SpanContext().SpanID() {
		t.Fatalf("got the spans %v", ended)
	}
	if root := ended[1]; root.ChildSpanCount() != 1 || len(root.Events()) != 1 || root.Events()[0].Name != "exception" {
		t.Errorf("the root has %d children, and the events %v", root.ChildSpanCount(), root.Events())
	}
}

func TestASpanThatIsNotSampledAsksToBeEnded(t *testing.T) {
	recorder := tracetest.NewSpanRecorder()
	tracer := Wrap(sdktrace.NewTracerProvider(sdktrace.WithSampler(sdktrace.NeverSample()),
		sdktrace.WithSpanProcessor(recorder))).Tracer("test")
	traced(t, func() {
		ctx, _ := tracer.Start(context.Background(), "call")
		s := trace.SpanFromContext(ctx)
		before := s.IsRecording()
		s.End()
		if !before || s.IsRecording() {
			t.Errorf("it records: %v before its end, and %v after", before, s.IsRecording())
		}
		if s.SpanContext().IsSampled() || len(recorder.Ended()) > 0 {
			t.Errorf("it is sampled: %v; exported were %v", s.SpanContext().IsSampled(), recorder.Ended())
		}
	})
}

func TestANoOpProviderMakesNoTask(t *testing.T) {
	remote := trace.NewSpanContext(trace.SpanContextConfig{
		TraceID: trace.TraceID{1}, SpanID: trace.SpanID{2}, Remote: true,
	})
	traced(t, func() {
		for _, ctx := range []context.Context{context.Background(),
			trace.ContextWithSpanContext(context.Background(), remote)} {
			if ctx, _ := Wrap(noop.NewTracerProvider()).Tracer("test").Start(ctx, "none"); taskOf(ctx) != nil {
				t.Error("a span without an id of its own has a task")
			}
		}
	})
}

func startAndEnd(tracer trace.Tracer) {
	_, s := tracer.Start(context.Background(), "span")
	s.End()
}

func TestWithoutATraceItAddsNothing(t *testing.T) {
	sdk := sdktrace.NewTracerProvider()
	plain, bridged := sdk.Tracer("test"), Wrap(sdk).Tracer("test")
	if _, s := bridged.Start(context.Background(), "span"); s.TracerProvider() != trace.TracerProvider(sdk) {
		t.Errorf("got a %T, and not the SDK's span", s)
	}
	if got, want := testing.AllocsPerRun(100, func() { startAndEnd(bridged) }),
		testing.AllocsPerRun(100, func() { startAndEnd(plain) }); got != want {
		t.Errorf("a span takes %v allocations, and %v without the bridge", got, want)
	}
}

func BenchmarkSpan(b *testing.B) {
	sdk := sdktrace.NewTracerProvider()
	run := func(name string, p trace.TracerProvider) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			tracer := p.Tracer("bench")
			for range b.N {
				startAndEnd(tracer)
			}
		})
	}
	run("idle/sdk", sdk)
	run("idle/bridge", Wrap(sdk))
	if err := runtimetrace.Start(io.Discard); err != nil {
		b.Fatal(err)
	}
	defer runtimetrace.Stop()
	run("tracing/sdk", sdk)
	run("tracing/bridge", Wrap(sdk))
}

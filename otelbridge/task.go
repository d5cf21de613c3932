package otelbridge

import (
	"context"
	"encoding/hex"
	runtimetrace "runtime/trace"

	"go.opentelemetry.io/otel/trace"
)

// The categories of the logs that goscope reads. docs/reference/distributed-tracing.md defines them.
const (
	spanCategory    = "otel.span"
	kindCategory    = "otel.kind"
	sampledCategory = "otel.sampled"
)

// logSpan says in the context's task which span it stands for.
func logSpan(ctx context.Context, ids, parent trace.SpanContext, kind trace.SpanKind) {
	traceID, spanID, parentID := ids.TraceID(), ids.SpanID(), parent.SpanID()
	message := hex.AppendEncode(make([]byte, 0, len("--")+2*(len(traceID)+len(spanID)+len(parentID))), traceID[:])
	message = hex.AppendEncode(append(message, '-'), spanID[:])
	if parent.IsValid() && parent.TraceID() == traceID { // else it is a new root
		message = hex.AppendEncode(append(message, '-'), parentID[:])
	}
	runtimetrace.Log(ctx, spanCategory, string(message))
	if !ids.IsSampled() {
		runtimetrace.Log(ctx, sampledCategory, "false")
	}
	if kind == trace.SpanKindProducer || kind == trace.SpanKindConsumer {
		runtimetrace.Log(ctx, kindCategory, kind.String())
	}
}

// taskOf returns the task that a context carries, or nil.
func taskOf(ctx context.Context) *runtimetrace.Task {
	task, _ := ctx.Value(taskKey).(*runtimetrace.Task)
	return task
}

// taskKey is the key under which runtime/trace keeps a context's task. It is not
// exported, so it is learnt from a context that Log asks for it. Should that stop
// working, a recorded span would be two tasks, one inside the other.
var taskKey = func() (key any) {
	defer func() { key = recover() }()
	runtimetrace.Log(keyProbe{context.Background()}, "", "")
	return nil
}()

type keyProbe struct{ context.Context }

// Value panics so that Log writes nothing into a trace that is running already.
func (keyProbe) Value(key any) any { panic(key) }

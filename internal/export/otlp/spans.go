package otlp

import (
	"cmp"
	"context"
	"time"

	commonpb "go.opentelemetry.io/proto/slim/otlp/common/v1"
	tracepb "go.opentelemetry.io/proto/slim/otlp/trace/v1"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/export"
	"github.com/goscope/goscope/internal/trace"
	"github.com/goscope/goscope/internal/units"
)

// spans sends a recording's tasks and regions, each as it ends.
func (x *Exporter) spans(ctx context.Context, source *export.Source, out *outbox) error {
	if !source.HasTrace() {
		return nil
	}
	file, err := source.OpenTrace()
	if err != nil {
		return err
	}
	defer file.Close()
	head := make([]byte, trace.SniffSize)
	n, _ := file.ReadAt(head, 0) // an error comes again when the trace is read
	w := &spanWriter{out: out, lineage: newLineage(head[:n]), attributes: newSpanAttributes()}
	if w.resource, err = proto.Marshal(x.resource(source)); err != nil {
		return err
	}
	if w.scope, err = proto.Marshal(scope()); err != nil {
		return err
	}
	progress, done := source.ShowProgress(file.Size())
	opts, dated := source.TraceOptions(progress), false
	opts.Preview = func(info *trace.Info) { w.start, dated = x.startOf(source, info.Start, info.Duration) }
	info, err := analysis.Stream(ctx, file, opts, analysis.Sink{Closed: w.add, Nesting: w.lineage})
	if done(); err != nil {
		return err
	}
	for _, warning := range info.Warnings {
		source.Warn(warning)
	}
	switch {
	case w.total == 0:
		source.Warn("the trace has no tasks or regions, so there are no spans; runtime/trace's NewTask and StartRegion make them")
	case !dated:
		source.Warn("a trace from before Go 1.25 does not say when it was recorded, so its spans are placed to end now")
	}
	if stray := w.lineage.strayLogs; stray > 0 && w.total > 0 {
		source.Warn("left out " + units.Plural(stray, "log") + " outside any task or region that began in the trace")
	}
	return w.flush()
}

// spanWriter encodes each span at once, so that one message serves for all.
type spanWriter struct {
	out        *outbox
	lineage    *lineage
	attributes *spanAttributes
	start      time.Time
	span       tracepb.Span

	resource, scope, spans []byte // encoded
	one                    []byte
	count, total           int
}

func (w *spanWriter) add(c *analysis.Closed) (err error) {
	n, span := w.lineage.close(c), &w.span
	at := func(t trace.Time) uint64 { return unixNano(w.start) + uint64(t) }
	span.TraceId, span.SpanId, span.ParentSpanId = n.trace[:], n.id[:], nil
	if n.parent != (spanID{}) {
		span.ParentSpanId = n.parent[:]
	}
	span.Name, span.Kind = c.Name, tracepb.Span_SPAN_KIND_INTERNAL
	span.StartTimeUnixNano, span.EndTimeUnixNano = at(c.Start), at(c.Start+c.Duration)
	span.Attributes = w.attributes.of(c)
	span.Events, span.DroppedEventsCount, span.Links = span.Events[:0], n.droppedLogs, nil
	for _, log := range n.logs {
		span.Events = append(span.Events, &tracepb.Span_Event{
			TimeUnixNano: at(log.Time), Name: cmp.Or(log.Category, "log"), Attributes: []*commonpb.KeyValue{attribute("message", log.Message)},
		})
	}
	if n.link != nil {
		span.Links = []*tracepb.Span_Link{{TraceId: n.link.Trace[:], SpanId: n.link.Span[:]}}
	}
	if w.one, err = (proto.MarshalOptions{}).MarshalAppend(w.one[:0], span); err != nil {
		return err
	}
	if len(w.spans)+len(w.one) > batchBytes {
		err = w.flush()
	}
	w.spans = appendField(w.spans, 2, w.one)
	w.count++
	w.total++
	return err
}

// flush wraps the spans in a ScopeSpans, a ResourceSpans and a request.
func (w *spanWriter) flush() error {
	if w.count == 0 {
		return nil
	}
	scope := appendField(nil, 1, w.scope)
	resource := appendFieldHead(appendField(nil, 1, w.resource), 2, len(scope)+len(w.spans))
	size := len(resource) + len(scope) + len(w.spans)
	request := appendFieldHead(make([]byte, 0, size+8), 1, size)
	request = append(append(append(request, resource...), scope...), w.spans...)
	count := w.count
	w.spans, w.count = w.spans[:0], 0
	return w.out.send(request, count)
}

func appendFieldHead(out []byte, number protowire.Number, size int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(out, number, protowire.BytesType), uint64(size))
}

func appendField(out []byte, number protowire.Number, message []byte) []byte {
	return append(appendFieldHead(out, number, len(message)), message...)
}

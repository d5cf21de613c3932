package otlp

import (
	"cmp"
	"context"
	"time"

	tracepb "go.opentelemetry.io/proto/slim/otlp/trace/v1"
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

// spanWriter collects encoded spans into requests.
type spanWriter struct {
	out        *outbox
	lineage    *lineage
	attributes *spanAttributes
	start      time.Time

	resource, scope, spans message
	span, part             message // scratch
	count, total           int
}

func (w *spanWriter) add(c *analysis.Closed) (err error) {
	w.span = w.encode(w.span[:0], c, w.lineage.close(c))
	if len(w.spans)+len(w.span) > batchBytes {
		err = w.flush()
	}
	w.spans = w.spans.bytes(scopeSpansSpan, w.span)
	w.count++
	w.total++
	return err
}

func (w *spanWriter) encode(span message, c *analysis.Closed, n *node) message {
	at := func(t trace.Time) uint64 { return unixNano(w.start) + uint64(t) }
	if span = span.bytes(spanTraceID, n.trace[:]).bytes(spanSpanID, n.id[:]); n.parent != (spanID{}) {
		span = span.bytes(spanParentID, n.parent[:])
	}
	span = span.text(spanName, c.Name).varint(spanKind, uint64(tracepb.Span_SPAN_KIND_INTERNAL)).
		fixed64(spanStart, at(c.Start)).fixed64(spanEnd, at(c.Start+c.Duration))
	span = w.attributes.append(span, c)
	for _, log := range n.logs {
		w.part = w.part[:0].fixed64(eventTime, at(log.Time)).text(eventName, cmp.Or(log.Category, "log")).
			textAttribute(eventAttribute, "message", log.Message)
		span = span.bytes(spanEvent, w.part)
	}
	if n.droppedLogs > 0 {
		span = span.varint(spanDroppedEvents, uint64(n.droppedLogs))
	}
	if n.link != nil {
		span = span.bytes(spanLink, message{}.bytes(linkTraceID, n.link.Trace[:]).bytes(linkSpanID, n.link.Span[:]))
	}
	return span
}

func (w *spanWriter) flush() error {
	if w.count == 0 {
		return nil
	}
	scopeSize := fieldSize(len(w.scope)) + len(w.spans)
	size := fieldSize(len(w.resource)) + fieldSize(scopeSize)
	request := make(message, 0, fieldSize(size)).head(requestResourceSpans, size).
		bytes(resourceSpansResource, w.resource).head(resourceSpansScope, scopeSize).bytes(scopeSpansScope, w.scope)
	request, count := append(request, w.spans...), w.count
	w.spans, w.count = w.spans[:0], 0
	return w.out.send(request, count)
}

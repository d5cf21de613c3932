package otlp

import (
	"cmp"
	"context"
	"time"

	"github.com/goscope/goscope/internal/analysis/stream"

	tracepb "go.opentelemetry.io/proto/slim/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/export"
	"github.com/goscope/goscope/internal/export/pb"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace"
)

// spans sends a recording's tasks and regions, each as it ends.
func (x *exporter) spans(ctx context.Context, source *export.Source, out *outbox) error {
	if !source.HasTrace() {
		return nil
	}
	resource, resourceErr := proto.Marshal(x.resource(source))
	scope, scopeErr := proto.Marshal(scope())
	if err := cmp.Or(resourceErr, scopeErr); err != nil {
		return err
	}
	w := &spanWriter{out: out, attributes: newSpanAttributes(), resource: resource, scope: scope}
	dated := false
	info, err := source.ReadTrace(func(file *recording.File, opts trace.Options) (*trace.Info, error) {
		w.lineage = newLineage(file.Fingerprint())
		opts.Preview = func(info *trace.Info) {
			w.start, dated = x.startOf(source, source.TraceStart(info.Start), info.Duration)
		}
		return stream.ReadNested(ctx, file, opts, w.add, w.lineage)
	})
	if err != nil {
		return err
	}
	source.WarnAll(info.Warnings)
	if w.unsampled > 0 {
		source.Warn("left out " + units.Plural(w.unsampled, "span") + " that the program's sampler did not choose")
	}
	switch {
	case w.total == 0 && w.unsampled == 0:
		source.Warn("the trace has no tasks or regions, so there are no spans; " +
			"runtime/trace's NewTask and StartRegion make them")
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

	resource, scope, spans pb.Message
	span, part             pb.Message // scratch
	count, total           int
	unsampled              int64
}

func (w *spanWriter) add(c *stream.Closed) (err error) {
	n := w.lineage.close(c)
	if n.trace == unsampled { // the backend never gets its parent
		w.unsampled++
		return nil
	}
	w.span = w.encode(w.span[:0], c, n)
	if len(w.spans)+len(w.span) > batchBytes {
		err = w.flush()
	}
	w.spans = w.spans.Bytes(scopeSpansSpan, w.span)
	w.count++
	w.total++
	return err
}

func (w *spanWriter) encode(span pb.Message, c *stream.Closed, n *node) pb.Message {
	at := func(t trace.Time) uint64 { return unixNano(w.start) + uint64(t) }
	span = span.Bytes(spanTraceID, n.trace[:]).Bytes(spanSpanID, n.id[:])
	if n.parent != (spanID{}) {
		span = span.Bytes(spanParentID, n.parent[:])
	}
	kind := tracepb.Span_SPAN_KIND_INTERNAL
	if c.Request.Kind() != "" {
		kind = tracepb.Span_SPAN_KIND_SERVER
	}
	span = span.Text(spanName, c.Name).Uint(spanKind, uint64(kind)).
		Fixed(spanStart, at(c.Start)).Fixed(spanEnd, at(c.Start+c.Duration))
	span = w.attributes.append(span, c)
	for _, log := range n.logs {
		w.part = w.part[:0].Fixed(eventTime, at(log.Time)).Text(eventName, cmp.Or(log.Category, "log"))
		w.part = appendText(w.part, eventAttribute, "message", log.Message)
		span = span.Bytes(spanEvent, w.part)
	}
	if n.droppedLogs > 0 {
		span = span.Uint(spanDroppedEvents, uint64(n.droppedLogs))
	}
	if n.link != nil {
		span = span.Bytes(spanLink, pb.Message{}.Bytes(linkTraceID, n.link.Trace[:]).Bytes(linkSpanID, n.link.Span[:]))
	}
	return span
}

func (w *spanWriter) flush() error {
	if w.count == 0 {
		return nil
	}
	const headers = 32
	request, outer := make(pb.Message, 0, headers+len(w.resource)+len(w.scope)+len(w.spans)).Open(requestResourceSpans)
	request, inner := request.Bytes(resourceSpansResource, w.resource).Open(resourceSpansScope)
	request, count := append(request.Bytes(scopeSpansScope, w.scope), w.spans...).Close(inner).Close(outer), w.count
	w.spans, w.count = w.spans[:0], 0
	return w.out.send(request, count)
}

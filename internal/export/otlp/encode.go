package otlp

import (
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/goscope/goscope/internal/export/pb"
)

// The numbers of the fields that spans need, by message. The tests decode the spans with the generated code.
const (
	spanTraceID, spanSpanID, spanParentID, spanName, spanKind, spanStart, spanEnd = 1, 2, 4, 5, 6, 7, 8
	spanAttribute, spanEvent, spanDroppedEvents, spanLink                         = 9, 11, 12, 13

	eventTime, eventName, eventAttribute = 1, 2, 3
	linkTraceID, linkSpanID              = 1, 2
	pairKey, pairValue                   = 1, 2
	valueText, valueBool, valueInt       = 1, 2, 3

	requestResourceSpans                      = 1
	resourceSpansResource, resourceSpansScope = 1, 2
	scopeSpansScope, scopeSpansSpan           = 1, 2
)

func appendText(m pb.Message, field protowire.Number, key, text string) pb.Message {
	m, pair := m.Open(field)
	m, value := m.Text(pairKey, key).Open(pairValue)
	return m.Text(valueText, text).Close(value).Close(pair)
}

// appendVarint gives a span an attribute of the kind valueBool or valueInt.
func appendVarint(span pb.Message, key string, kind protowire.Number, n uint64) pb.Message {
	span, pair := span.Open(spanAttribute)
	span, value := span.Text(pairKey, key).Open(pairValue)
	return span.Uint(kind, n).CloseShort(value).Close(pair)
}

func appendInt[N ~int64 | ~uint64](span pb.Message, key string, n N) pb.Message {
	return appendVarint(span, key, valueInt, uint64(n))
}

func appendIntUnlessZero[N ~int64 | ~uint64](span pb.Message, key string, n N) pb.Message {
	if n == 0 {
		return span
	}
	return appendInt(span, key, n)
}

package otlp

import (
	"encoding/binary"

	"google.golang.org/protobuf/encoding/protowire"
)

// Spans are encoded by hand: there are millions, and the generated code finds each attribute's
// type by reflection. BenchmarkSpans measures it. The tests decode them with the generated code.

// The numbers of the fields, by message.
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

// message is protobuf's encoding. Its field numbers are below 16, so a tag is one byte.
type message []byte

func (m message) tag(field byte, t protowire.Type) message { return append(m, field<<3|byte(t)) }

func (m message) varint(field byte, value uint64) message {
	return binary.AppendUvarint(m.tag(field, protowire.VarintType), value)
}

func (m message) fixed64(field byte, value uint64) message {
	return binary.LittleEndian.AppendUint64(m.tag(field, protowire.Fixed64Type), value)
}

// head begins a field whose size bytes must follow.
func (m message) head(field byte, size int) message {
	return binary.AppendUvarint(m.tag(field, protowire.BytesType), uint64(size))
}

func (m message) bytes(field byte, value []byte) message {
	return append(m.head(field, len(value)), value...)
}

func (m message) text(field byte, value string) message {
	return append(m.head(field, len(value)), value...)
}

func fieldSize(size int) int { return 1 + protowire.SizeBytes(size) }

// pair begins an attribute whose value, of a size, must follow.
func (m message) pair(field byte, key string, size int) message {
	return m.head(field, fieldSize(len(key))+fieldSize(size)).text(pairKey, key).head(pairValue, size)
}

func (m message) textAttribute(field byte, key, value string) message {
	return m.pair(field, key, fieldSize(len(value))).text(valueText, value)
}

func (m message) intAttribute(key string, value int64) message {
	return m.pair(spanAttribute, key, 1+protowire.SizeVarint(uint64(value))).varint(valueInt, uint64(value))
}

func (m message) intAttributeUnlessZero(key string, value int64) message {
	if value == 0 {
		return m
	}
	return m.intAttribute(key, value)
}

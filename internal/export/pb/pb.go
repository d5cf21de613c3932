// Package pb appends protobuf's encoding field by field, for the messages of which an export has millions.
// Perfetto publishes no Go code, and OTLP's is too slow for spans: see BenchmarkSpans in package otlp.
package pb

import (
	"encoding/binary"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Message is encoded protobuf. Its methods are small enough to be inlined, which protowire's are not.
type Message []byte

// Uint appends a varint.
func (m Message) Uint(field protowire.Number, v uint64) Message {
	return binary.AppendUvarint(binary.AppendUvarint(m, uint64(field<<3)), v)
}

// Fixed appends a fixed64.
func (m Message) Fixed(field protowire.Number, v uint64) Message {
	return binary.LittleEndian.AppendUint64(binary.AppendUvarint(m, uint64(field<<3)|uint64(protowire.Fixed64Type)), v)
}

// Text appends a string.
func (m Message) Text(field protowire.Number, s string) Message {
	return append(m.head(field, len(s)), s...)
}

// Bytes appends bytes, or a message that is encoded already.
func (m Message) Bytes(field protowire.Number, b []byte) Message {
	return append(m.head(field, len(b)), b...)
}

func (m Message) head(field protowire.Number, size int) Message {
	return binary.AppendUvarint(binary.AppendUvarint(m, uint64(field<<3)|uint64(protowire.BytesType)), uint64(size))
}

// Open begins a nested message, and returns where its content starts, for Close.
func (m Message) Open(field protowire.Number) (Message, int) {
	m = append(binary.AppendUvarint(m, uint64(field<<3)|uint64(protowire.BytesType)), 0)
	return m, len(m)
}

// Close fills in a nested message's length, for which Open left one byte.
func (m Message) Close(start int) Message {
	if len(m)-start < 0x80 {
		return m.CloseShort(start)
	}
	var size [binary.MaxVarintLen64]byte
	return slices.Replace(m, start-1, start, binary.AppendUvarint(size[:0], uint64(len(m)-start))...)
}

// CloseShort is Close for a message that cannot reach 128 bytes.
func (m Message) CloseShort(start int) Message {
	m[start-1] = byte(len(m) - start)
	return m
}

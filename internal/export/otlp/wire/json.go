package wire

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// schema turns a message's protobuf encoding into OTLP's JSON. protojson cannot: OTLP wants ids in
// hexadecimal. It also varies its spacing on purpose, and is too slow for millions of spans.
type schema struct{ fields []field } // by number

type field struct {
	key      string // "name":
	kind     protoreflect.Kind
	wireType protowire.Type // of one value
	list     bool
	isID     bool
	message  *schema
}

type schemas map[protoreflect.FullName]*schema

func schemaOf(message protoreflect.MessageDescriptor, known schemas) *schema {
	if s := known[message.FullName()]; s != nil {
		return s
	}
	s := new(schema)
	known[message.FullName()] = s
	for i := range message.Fields().Len() {
		d := message.Fields().Get(i)
		f := field{
			key: `"` + d.JSONName() + `":`, kind: d.Kind(), list: d.IsList(),
			isID: strings.HasSuffix(string(d.Name()), "_id"),
		}
		switch d.Kind() {
		case protoreflect.MessageKind:
			f.wireType, f.message = protowire.BytesType, schemaOf(d.Message(), known)
		case protoreflect.StringKind, protoreflect.BytesKind:
			f.wireType = protowire.BytesType
		case protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind, protoreflect.DoubleKind:
			f.wireType = protowire.Fixed64Type
		case protoreflect.Fixed32Kind:
			f.wireType = protowire.Fixed32Type
		}
		for len(s.fields) <= int(d.Number()) {
			s.fields = append(s.fields, field{})
		}
		s.fields[d.Number()] = f
	}
	return s
}

// appendJSON takes only what this program encoded: it is well formed, and a list's items follow one another.
func (s *schema) appendJSON(out, message []byte) []byte {
	out = append(out, '{')
	var open *field
	for len(message) > 0 {
		tag, n := varint(message)
		number, wireType := protowire.DecodeTag(tag)
		message = message[n:]
		f := &s.fields[number]
		if open != nil && open != f && open.list {
			out = append(out, ']')
		}
		if open != nil {
			out = append(out, ',')
		}
		if open != f {
			out, open = append(out, f.key...), f
			if f.list {
				out = append(out, '[')
			}
		}
		if wireType == f.wireType {
			out, message = f.appendValue(out, message)
			continue
		}
		packed, n := protowire.ConsumeBytes(message)
		for message = message[n:]; len(packed) > 0; {
			out, packed = f.appendValue(out, packed)
			if len(packed) > 0 {
				out = append(out, ',')
			}
		}
	}
	if open != nil && open.list {
		out = append(out, ']')
	}
	return append(out, '}')
}

func (f *field) appendValue(out, in []byte) (_, rest []byte) {
	switch f.wireType {
	case protowire.BytesType:
		size, n := varint(in)
		return f.appendBytes(out, in[n:][:size]), in[n:][size:]
	case protowire.Fixed64Type:
		value, n := protowire.ConsumeFixed64(in)
		return f.appendNumber(out, value), in[n:]
	case protowire.Fixed32Type:
		value, n := protowire.ConsumeFixed32(in)
		return f.appendNumber(out, uint64(value)), in[n:]
	}
	value, n := protowire.ConsumeVarint(in)
	return f.appendNumber(out, value), in[n:]
}

func (f *field) appendBytes(out, value []byte) []byte {
	switch {
	case f.message != nil:
		return f.message.appendJSON(out, value)
	case f.kind == protoreflect.BytesKind && f.isID:
		return append(hex.AppendEncode(append(out, '"'), value), '"')
	case f.kind == protoreflect.BytesKind:
		return append(base64.StdEncoding.AppendEncode(append(out, '"'), value), '"')
	case needsEscapes(value):
		quoted, _ := json.Marshal(string(value)) // a string always can be
		return append(out, quoted...)
	}
	return append(append(append(out, '"'), value...), '"')
}

func (f *field) appendNumber(out []byte, value uint64) []byte {
	switch f.kind {
	case protoreflect.BoolKind:
		return strconv.AppendBool(out, value != 0)
	case protoreflect.Int64Kind, protoreflect.Sfixed64Kind:
		return append(strconv.AppendInt(append(out, '"'), int64(value), 10), '"')
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return append(strconv.AppendUint(append(out, '"'), value, 10), '"')
	case protoreflect.Sint32Kind:
		return strconv.AppendInt(out, protowire.DecodeZigZag(value), 10)
	case protoreflect.DoubleKind: // none that goscope writes is infinite or NaN
		return strconv.AppendFloat(out, math.Float64frombits(value), 'g', -1, 64)
	}
	return strconv.AppendInt(out, int64(value), 10)
}

// varint takes a short cut: nearly all tags and sizes are one byte.
func varint(in []byte) (value uint64, n int) {
	if in[0] < 0x80 {
		return uint64(in[0]), 1
	}
	return protowire.ConsumeVarint(in)
}

var escaped = func() (table [256]byte) {
	for c := range ' ' {
		table[c] = 1
	}
	table['"'], table['\\'] = 1, 1
	return table
}()

func needsEscapes(text []byte) bool {
	var found byte
	for _, c := range text {
		found |= escaped[c]
	}
	return found != 0
}

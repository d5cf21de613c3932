// Package pprofcat joins CPU profiles of one process into one file. A protobuf
// message may be given in parts, so it is enough to renumber each part's ids and strings.
package pprofcat

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"time"
)

// field says how a field of profile.proto is renumbered.
type field struct {
	isID, isString bool
	message        map[uint64]field
}

var (
	id, text = field{isID: true}, field{isString: true}

	label    = field{message: map[uint64]field{1: text, 2: text, 4: text}}
	sample   = field{message: map[uint64]field{1: id, 3: label}}
	mapping  = field{message: map[uint64]field{1: id, 5: text, 6: text}}
	line     = field{message: map[uint64]field{1: id}}
	location = field{message: map[uint64]field{1: id, 2: id, 4: line}}
	function = field{message: map[uint64]field{1: id, 2: text, 3: text, 4: text}}

	// parts are the fields of a Profile that every part adds to.
	parts = map[uint64]field{2: sample, 3: mapping, 4: location, 5: function, stringTable: {}}

	errDamaged = errors.New("a CPU profile is damaged")
)

const (
	stringTable, durationNanos = 6, 10
	varint, delimited          = 0, 2
)

type offsets struct{ ids, strings uint64 }

// Join returns a gzipped profile that spans duration, from gzipped ones.
func Join(profiles [][]byte, duration time.Duration) ([]byte, error) {
	var joined bytes.Buffer
	out := gzip.NewWriter(&joined)
	var shift offsets
	for i, zipped := range profiles {
		in, err := gzip.NewReader(bytes.NewReader(zipped))
		if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(in)
		if err != nil {
			return nil, err
		}
		var part []byte
		next := shift
		if !eachField(data, func(number, value uint64, body []byte) bool {
			f, adds := parts[number]
			if number == stringTable {
				next.strings++
			} else if adds {
				next.ids++ // a part has at least as many entries as its highest id
			}
			ok := true
			if adds || i == 0 && number != durationNanos {
				part, ok = shift.appendField(part, f, number, value, body)
			}
			return ok
		}) {
			return nil, errDamaged
		}
		shift = next
		if i == 0 {
			part, _ = shift.appendField(part, field{}, durationNanos, uint64(duration), nil)
		}
		_, _ = out.Write(part) // an error stays, for Close to return
	}
	err := out.Close()
	return joined.Bytes(), err
}

// eachField gives a nil body for a number. It reports whether the message is whole and visit agreed.
func eachField(message []byte, visit func(number, value uint64, body []byte) bool) bool {
	for len(message) > 0 {
		key, n := binary.Uvarint(message)
		value, m := binary.Uvarint(message[max(n, 0):])
		if n <= 0 || m <= 0 {
			return false
		}
		var body []byte
		message = message[n+m:]
		if key&7 == delimited && value <= uint64(len(message)) {
			body, message = message[:value], message[value:]
		} else if key&7 != varint {
			return false
		}
		if !visit(key>>3, value, body) {
			return false
		}
	}
	return true
}

func (o offsets) renumber(f field, value uint64) uint64 {
	switch {
	case value != 0 && f.isID:
		return value + o.ids
	case value != 0 && f.isString:
		return value + o.strings
	}
	return value
}

func (o offsets) appendField(out []byte, f field, number, value uint64, body []byte) (_ []byte, ok bool) {
	if body == nil {
		return binary.AppendUvarint(binary.AppendUvarint(out, number<<3|varint), o.renumber(f, value)), true
	}
	var changed []byte
	ok = true
	switch {
	case f.message != nil:
		ok = eachField(body, func(number, value uint64, body []byte) (ok bool) {
			changed, ok = o.appendField(changed, f.message[number], number, value, body)
			return ok
		})
	case f.isID: // a packed list
		for ok && len(body) > 0 {
			value, n := binary.Uvarint(body)
			changed, body, ok = binary.AppendUvarint(changed, o.renumber(f, value)), body[max(n, 0):], n > 0
		}
	default:
		changed = body
	}
	out = binary.AppendUvarint(binary.AppendUvarint(out, number<<3|delimited), uint64(len(changed)))
	return append(out, changed...), ok
}

package trace

import (
	"encoding/binary"
	"fmt"
)

// rawEvent is a timed event as the file has it, before ordering gives it a context.
type rawEvent struct {
	time Time
	args [4]uint64 // those past the type's own count hold garbage
	typ  wireType
}

// decoder reads the events of one batch.
type decoder struct {
	counts *varintCounts
	clock  clock
	data   []byte
	time   Time
}

// wordShape describes eight bytes of varints, given which of them end one.
type wordShape struct {
	// The first four varints are word&mask>>shift, once the word's seven-bit
	// groups are packed together.
	mask  [4]uint64
	shift [4]uint8
	// size[n] is the length of the first n varints, or 0 if they do not fit.
	size [8]uint8
}

var wordShapes = func() (shapes [256]wordShape) {
	for ends := range shapes {
		shape, n := &shapes[ends], 0
		for i := range uint8(8) {
			if ends>>i&1 != 0 && n < len(shape.mask) {
				shape.mask[n] = 1<<(7*(i+1)) - 1
				shape.shift[n] = 7 * shape.size[n]
				n++
				shape.size[n] = i + 1
			}
		}
	}
	return shapes
}()

// decode fills out with the next events and returns how many there were.
//
// Most events have all their varints within eight bytes. Those are decoded from
// one word with no branch on a varint's length, which the processor could not
// predict. BenchmarkDecode compares this with a loop over the bytes.
func (d *decoder) decode(out []rawEvent) (int, error) {
	const high = 0x8080808080808080
	data, now, counts, nsPerTick := d.data, d.time, d.counts, d.clock.nsPerTick
	n := 0
	for ; n < len(out) && len(data) > 0; n++ {
		e := &out[n]
		e.typ = wireType(data[0])
		var size uint8
		if len(data) > 9 {
			word := binary.LittleEndian.Uint64(data[1:])
			// The multiplication gathers the eight high bits in the top byte.
			shape := &wordShapes[(^word&high)*0x0002040810204081>>56]
			size = shape.size[counts[e.typ]%8]
			word = word&0x007f007f007f007f | word&0x7f007f007f007f00>>1
			word = word&0x00003fff00003fff | word&0x3fff00003fff0000>>2
			word = word&0x000000000fffffff | word&0x0fffffff00000000>>4
			e.time = now + Time(float64(int64(word&shape.mask[0]))*nsPerTick)
			e.args[0] = word & shape.mask[1] >> (shape.shift[1] % 64)
			e.args[1] = word & shape.mask[2] >> (shape.shift[2] % 64)
			e.args[2] = word & shape.mask[3] >> (shape.shift[3] % 64)
		}
		if size != 0 {
			data = data[1+int(size):]
		} else {
			var err error
			if data, err = d.decodeByBytes(e, data, now); err != nil {
				return n, err
			}
		}
		if now = e.time; !plausible(now) {
			return n, errTooLong
		}
	}
	d.data, d.time = data, now
	return n, nil
}

// decodeByBytes decodes any one event, and returns the data after it.
func (d *decoder) decodeByBytes(e *rawEvent, data []byte, now Time) ([]byte, error) {
	e.typ = wireType(data[0])
	count := int(d.counts[e.typ])
	if count == 0 {
		return nil, fmt.Errorf("an event has the unknown type %d", e.typ)
	}
	data = data[1:]
	for i := range count {
		v, size := binary.Uvarint(data)
		if size <= 0 {
			return nil, errOverrun
		}
		if data = data[size:]; i == 0 {
			e.time = now + d.clock.span(v)
		} else {
			e.args[i-1] = v
		}
	}
	return data, nil
}

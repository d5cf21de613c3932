package trace

import (
	"encoding/binary"
	"fmt"
)

// rawEvent is a timed event as the file has it, before ordering gives it a context.
type rawEvent struct {
	time   Time
	args   [4]uint64 // those past the type's own count hold garbage
	thread uint32    // its index in the generation
	typ    wireType
}

// decoder reads the events of one batch.
type decoder struct {
	counts *varintCounts
	clock  clock
	data   []byte
	time   Time
}

// wordFields says where the first four varints are in eight bytes: varint i is
// word&mask[i]>>shift[i], once the word's seven-bit groups are packed together.
type wordFields struct {
	mask  [4]uint64
	shift [4]uint8
}

// Both tables are indexed by the set of the bytes that end a varint.
// eventSizes[n] gives the size of an event with n varints, or 0 if they do not fit.
var fieldsOfWord, eventSizes = func() (fields [256]wordFields, sizes [8][256]uint8) {
	for ends := range fields {
		n, start := 0, uint8(0)
		for i := range uint8(8) {
			if ends>>i&1 != 0 && n < len(fields[ends].mask) {
				fields[ends].mask[n], fields[ends].shift[n] = 1<<(7*(i+1))-1, 7*start
				n, start = n+1, i+1
				sizes[n][ends] = 1 + start
			}
		}
	}
	return fields, sizes
}()

// decode fills out with the next events and returns how many there were.
func (d *decoder) decode(out []rawEvent) (n int, err error) {
	for n < len(out) && len(d.data) > 0 && plausible(d.time) {
		if n += d.decodeWords(out[n:]); n < len(out) && len(d.data) > 0 && plausible(d.time) {
			if err := d.decodeBytes(&out[n]); err != nil {
				return n, err
			}
			n++
		}
	}
	if !plausible(d.time) {
		return 0, errTooLong
	}
	return n, nil
}

// decodeWords decodes events for as long as their varints fit in eight bytes,
// as nearly all do. It has no branch on a varint's length, which the processor
// could not predict, and no call, so its state stays in registers.
// BenchmarkDecode compares it with decodeBytes.
func (d *decoder) decodeWords(out []rawEvent) int {
	const high = 0x8080808080808080
	data, now, counts, nsPerTick := d.data, d.time, d.counts, d.clock.nsPerTick
	n, pos := 0, uint(0)
	for ; n < len(out) && pos+9 < uint(len(data)) && plausible(now); n++ {
		next := (*[9]byte)(data[pos : pos+9])
		word := binary.LittleEndian.Uint64(next[1:])
		ends := (^word & high) * 0x0002040810204081 >> 56 // gathers the high bits
		size := eventSizes[counts[next[0]]%8][ends]
		if size == 0 {
			break
		}
		pos += uint(size)
		word = word&0x007f007f007f007f | word>>1&0x3f803f803f803f80
		word = word&0x00003fff00003fff | word>>2&0x0fffc0000fffc000
		word = word&0x000000000fffffff | word>>32<<28
		fields, e := &fieldsOfWord[ends], &out[n]
		now += Time(float64(int64(word&fields.mask[0])) * nsPerTick)
		e.typ, e.time = wireType(next[0]), now
		e.args[0] = word & fields.mask[1] >> (fields.shift[1] % 64)
		e.args[1] = word & fields.mask[2] >> (fields.shift[2] % 64)
		e.args[2] = word & fields.mask[3] >> (fields.shift[3] % 64)
	}
	d.data, d.time = data[pos:], now
	return n
}

// decodeBytes decodes any one event.
func (d *decoder) decodeBytes(e *rawEvent) error {
	e.typ = wireType(d.data[0])
	count := int(d.counts[e.typ])
	if count == 0 {
		return fmt.Errorf("an event has the unknown type %d", e.typ)
	}
	data := d.data[1:]
	for i := range count {
		v, size := binary.Uvarint(data)
		if size <= 0 {
			return errOverrun
		}
		if data = data[size:]; i == 0 {
			d.time += d.clock.span(v)
		} else {
			e.args[i-1] = v
		}
	}
	d.data, e.time = data, d.time
	return nil
}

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

// decode fills out with the next events and returns how many there were.
func (d *decoder) decode(out []rawEvent) (n int, err error) {
	for n < len(out) && len(d.data) > 0 && plausible(d.time) {
		n += d.decodeShort(out[n:])
		if n < len(out) && len(d.data) > 0 && plausible(d.time) {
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

// decodeShort decodes events for as long as their time deltas have at most two
// bytes and their arguments four, as nearly all do.
// It makes no call and checks bounds once per event.
// BenchmarkDecode compares it with decodeBytes.
func (d *decoder) decodeShort(out []rawEvent) int {
	const window = 32 // more than any such event takes
	data, now, counts, nsPerTick := d.data, d.time, d.counts, d.clock.nsPerTick
	n, pos := 0, 0
events:
	for ; n < len(out) && pos <= len(data)-window; n++ {
		next, e := (*[window]byte)(data[pos:pos+window]), &out[n]
		count := uint(counts[next[0]])
		if count == 0 {
			break
		}
		e.typ = wireType(next[0])
		// Whether a time delta takes one byte or two cannot be predicted, so that takes no branch.
		ticks, second := uint64(next[1]), uint64(next[2])
		long := ticks >> 7
		if second&ticks >= 0x80 {
			break
		}
		ticks, at := ticks&0x7f|second*long<<7, 2+uint(long)
		for i := range count - 1 {
			v := uint64(next[at%window])
			at++
			if v >= 0x80 {
				v += uint64(next[at%window])<<7 - 1<<7
				at++
				if v >= 1<<14 {
					v += uint64(next[at%window])<<14 - 1<<14
					at++
					if v >= 1<<21 {
						v += uint64(next[at%window])<<21 - 1<<21
						at++
						if v >= 1<<28 {
							break events
						}
					}
				}
			}
			e.args[i%4] = v
		}
		now += Time(float64(int64(ticks)) * nsPerTick)
		e.time, pos = now, pos+int(at)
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
		data = data[size:]
		if i == 0 {
			d.time += d.clock.span(v)
		} else {
			e.args[i-1] = v
		}
	}
	d.data, e.time = data, d.time
	return nil
}

package trace

import (
	"bytes"
	"iter"
	"math/bits"
	"slices"
)

// chunkCap is a power of two, so that an index taken modulo it needs no bounds check.
// The emitter fills half of it at most, which leaves room for the tasks of requests.
const chunkCap = 1 << 15

// Chunk is a run of consecutive events. It is reused once Consume returns.
type Chunk struct {
	// Symbols resolves the stacks and names of this chunk and all earlier ones.
	Symbols Symbols

	place    int         // among those in flight
	begins   *checkpoint // if one lies right before it
	len      int
	messages []byte
	kinds    [chunkCap]byte
	events   [chunkCap]Event
}

// Consumer is an analysis. It is given every chunk, in order, on one goroutine
// at a time; different consumers may run at the same time.
type Consumer interface {
	Consume(*Chunk)
}

// Events returns all of the chunk's events, which must not be changed.
func (c *Chunk) Events() []Event { return c.events[:c.len] }

// Has reports whether the chunk holds an event of a kind.
func (c *Chunk) Has(k Kind) bool { return bytes.IndexByte(c.kinds[:c.len], byte(k)) >= 0 }

// Of yields the events of the given kinds, with their indexes in Events.
func (c *Chunk) Of(kinds KindSet) iter.Seq2[int, *Event] {
	return func(yield func(int, *Event) bool) {
		var room [pickSize]uint16
		for from := 0; from < c.len; {
			var picked []uint16
			picked, from = c.pick(kinds, from, &room)
			for _, i := range picked {
				if !yield(int(i), &c.events[i%chunkCap]) {
					return
				}
			}
		}
	}
}

const pickSize = 512

// pick lists the matching events from an index on, as far as there is room, and returns where it stopped.
func (c *Chunk) pick(kinds KindSet, from int, room *[pickSize]uint16) (picked []uint16, to int) {
	if from == 0 && c.count(kinds) <= min(pickSize, c.len/32) {
		return c.pickRare(kinds, room[:0]), c.len
	}
	// No branch on the kind: threads interleave at random, so it would be mispredicted.
	var n uint
	to = min(c.len, from+pickSize)
	for i, k := range c.kinds[from:to] {
		room[n%pickSize] = uint16(from + i)
		n += uint(kinds >> (k % 32) & 1)
	}
	return room[:n], to
}

func (c *Chunk) count(kinds KindSet) (n int) {
	for ; kinds != 0; kinds &= kinds - 1 {
		n += bytes.Count(c.kinds[:c.len], []byte{kinds.first()})
	}
	return n
}

// pickRare searches with vector instructions, so that an analysis of rare events costs next to nothing.
func (c *Chunk) pickRare(kinds KindSet, picked []uint16) []uint16 {
	for ; kinds != 0; kinds &= kinds - 1 {
		for at := 0; ; at++ {
			ahead := bytes.IndexByte(c.kinds[at:c.len], kinds.first())
			if ahead < 0 {
				break
			}
			at += ahead
			picked = append(picked, uint16(at))
		}
	}
	slices.Sort(picked)
	return picked
}

func (set KindSet) first() byte { return byte(bits.TrailingZeros32(uint32(set))) }

// Message returns the text of a Log event, as the program wrote it.
func (c *Chunk) Message(e *Event) []byte {
	return c.messages[e.b>>32:][:uint32(e.b)]
}

// change adds an event before the one with the index at, or removes that one.
type change struct {
	at            int
	adds, removes bool
	event         Event
}

// apply takes changes in the order of their places. It moves each run of events between two of them once.
func (c *Chunk) apply(changes []change) {
	changes = slices.DeleteFunc(changes, func(ch change) bool { return !ch.adds && !ch.removes })
	changes = changes[:min(len(changes), chunkCap-c.len)] // only a damaged trace has no room
	move := func(i, shift int) {
		from, to := changes[i].at, c.len
		if changes[i].removes {
			from++
		}
		if i+1 < len(changes) {
			to = max(from, changes[i+1].at)
		}
		copy(c.events[from+shift:], c.events[from:to])
		copy(c.kinds[from+shift:], c.kinds[from:to])
	}
	shift := 0
	for i := range changes {
		shift += changes[i].growth()
		if shift < 0 {
			move(i, shift)
		}
	}
	length := c.len + shift
	for i := len(changes) - 1; i >= 0; i-- {
		if shift > 0 {
			move(i, shift)
		}
		shift -= changes[i].growth()
	}
	for i := range changes {
		if ch := &changes[i]; ch.adds {
			c.events[ch.at+shift], c.kinds[ch.at+shift] = ch.event, byte(ch.event.Kind)
		}
		shift += changes[i].growth()
	}
	c.len = length
}

func (ch *change) growth() int {
	if ch.removes {
		return -1
	}
	return 1
}

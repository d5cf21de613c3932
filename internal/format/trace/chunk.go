package trace

import (
	"bytes"
	"iter"
	"slices"
)

// chunkCap is a power of two, so that an index taken modulo it needs no bounds check.
// The emitter fills half of it at most, which leaves room for the tasks of requests.
const chunkCap = 1 << 15

// Chunk is a run of consecutive events. It is reused once Consume returns.
type Chunk struct {
	// Symbols resolves the stacks and names of this chunk and all earlier ones.
	Symbols Symbols

	len      int
	counts   [32]uint16 // by kind
	messages []byte
	kinds    [chunkCap]byte
	picked   [chunkCap]uint16
	events   [chunkCap]Event
}

// Consumer is an analysis. It is given every chunk, in order, on one goroutine
// at a time; different consumers may run at the same time.
type Consumer interface {
	Consume(*Chunk)
}

// Events returns all of the chunk's events, which must not be changed.
func (c *Chunk) Events() []Event { return c.events[:c.len] }

// Has reports whether the chunk holds an event of one of the kinds.
func (c *Chunk) Has(kinds KindSet) bool { return c.count(kinds) > 0 }

func (c *Chunk) count(kinds KindSet) (n int) {
	for k, count := range c.counts {
		if kinds.Has(Kind(k)) {
			n += int(count)
		}
	}
	return n
}

// Of yields the events of the given kinds, with their indexes in Events. Loops
// over one chunk must not nest.
func (c *Chunk) Of(kinds KindSet) iter.Seq2[int, *Event] {
	return func(yield func(int, *Event) bool) {
		for _, i := range c.pick(kinds) {
			if !yield(int(i), &c.events[i%chunkCap]) {
				return
			}
		}
	}
}

// pick lists the matching events.
func (c *Chunk) pick(kinds KindSet) []uint16 {
	if c.count(kinds) < c.len/32 {
		return c.pickRare(kinds)
	}
	// No branch on the kind: threads interleave at random, so it would be mispredicted.
	var n uint
	for i, k := range c.kinds[:c.len] {
		c.picked[n%chunkCap] = uint16(i)
		n += uint(kinds >> (k % 32) & 1)
	}
	return c.picked[:n]
}

// pickRare searches with vector instructions, so that an analysis of rare events costs next to nothing.
func (c *Chunk) pickRare(kinds KindSet) []uint16 {
	picked := c.picked[:0]
	for k, count := range c.counts {
		for at := -1; count > 0 && kinds.Has(Kind(k)); count-- {
			at += 1 + bytes.IndexByte(c.kinds[at+1:c.len], byte(k))
			picked = append(picked, uint16(at))
		}
	}
	slices.Sort(picked)
	return picked
}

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

// apply takes changes in the order of their places.
func (c *Chunk) apply(changes []change) {
	if len(changes) == 0 {
		return
	}
	// The events are moved out of the way once, and then back in runs.
	offset, from, to := chunkCap-c.len, changes[0].at, changes[0].at
	move := func(to, from, n int) {
		copy(c.events[to:to+n], c.events[from:])
		copy(c.kinds[to:to+n], c.kinds[from:])
	}
	move(offset+from, from, c.len-from)
	for i := range changes {
		ch := &changes[i]
		n := max(0, ch.at-from)
		move(to, offset+from, n)
		from, to = from+n, to+n
		if ch.removes {
			c.counts[c.kinds[offset+from]%32]--
			from++
		} else if ch.adds && to < offset+from { // only a damaged trace has no room
			c.events[to], c.kinds[to] = ch.event, byte(ch.event.Kind)
			c.counts[ch.event.Kind%32]++
			to++
		}
	}
	move(to, offset+from, c.len-from)
	c.len += to - from
}

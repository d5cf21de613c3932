package trace

import "iter"

// chunkCap makes a chunk long enough that handing it to another core costs
// little beside filling it. It is a power of two, so that an index taken modulo
// it needs no bounds check.
const chunkCap = 1 << 13

// Chunk is a run of consecutive events. It is reused once Consume returns.
type Chunk struct {
	// Symbols resolves the stacks and names of this chunk and all earlier ones.
	Symbols Symbols

	len      int
	present  KindSet
	messages []byte
	kinds    [chunkCap]Kind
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
func (c *Chunk) Has(kinds KindSet) bool { return c.present&kinds != 0 }

// Of yields the events of the given kinds. Loops over one chunk must not nest.
func (c *Chunk) Of(kinds KindSet) iter.Seq[*Event] {
	return func(yield func(*Event) bool) {
		for _, i := range c.pick(kinds) {
			if !yield(&c.events[i%chunkCap]) {
				return
			}
		}
	}
}

// pick lists the matching events without branching on their kinds: threads
// interleave at random, so such a branch would be mispredicted all the time.
func (c *Chunk) pick(kinds KindSet) []uint16 {
	if !c.Has(kinds) {
		return nil
	}
	var n uint
	for i, k := range c.kinds[:c.len] {
		c.picked[n%chunkCap] = uint16(i)
		n += uint(kinds >> (k % 32) & 1)
	}
	return c.picked[:n]
}

// Message returns the text of a Log event, as the program wrote it.
func (c *Chunk) Message(e *Event) []byte {
	return c.messages[e.b>>32:][:uint32(e.b)]
}

// seal makes the first n events the chunk's content.
func (c *Chunk) seal(n int, symbols Symbols) {
	c.len, c.Symbols = n, symbols
	var present KindSet
	for _, k := range c.kinds[:n] {
		present |= 1 << (k % 32)
	}
	c.present = present
}

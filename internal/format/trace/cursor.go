package trace

import "io"

// decodeAhead is how many events a cursor decodes at a time: enough for a
// tight loop, and few enough that they are still in the cache when merged.
const decodeAhead = 128

// cursor steps through one thread's events of one generation. It holds one
// batch at a time, so memory does not grow with the generation's events.
type cursor struct {
	thread uint32
	events []rawEvent
	next   int // the first of events that has not been merged

	src     io.ReaderAt
	batches []batch
	decoder decoder
	payload []byte
	decoded []rawEvent
}

// refill decodes more events. It leaves events empty at the thread's end.
func (c *cursor) refill() (err error) {
	c.events, c.next = nil, 0
	for len(c.decoder.data) == 0 {
		if len(c.batches) == 0 {
			return nil
		}
		b := c.batches[0]
		c.batches = c.batches[1:]
		c.payload, err = b.appendTo(c.payload[:0], c.src)
		if err != nil {
			return err
		}
		c.decoder.data, c.decoder.time = c.payload, c.decoder.clock.at(b.ticks)
		if want := min(decodeAhead, 1+b.size/16); len(c.decoded) < want {
			c.decoded = make([]rawEvent, want)
			for i := range c.decoded {
				c.decoded[i].thread = c.thread // the decoder leaves it alone
			}
		}
	}
	n, err := c.decoder.decode(c.decoded)
	c.events = c.decoded[:n]
	return err
}

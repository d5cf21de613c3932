package trace

import "io"

// decodeAhead is how many events a cursor decodes at a time: enough for a
// tight loop, and few enough that they are still in the cache when ordered.
const decodeAhead = 128

// cursor steps through one thread's events of one generation. It holds one
// batch at a time, so memory does not grow with the generation's events.
type cursor struct {
	thread *thread
	events []rawEvent
	next   int // the first of events that has not been ordered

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
		if c.payload, err = b.appendTo(c.payload[:0], c.src); err != nil {
			return err
		}
		c.decoder.data, c.decoder.time = c.payload, c.decoder.clock.at(b.ticks)
		if want := min(decodeAhead, 1+b.size/16); len(c.decoded) < want {
			c.decoded = make([]rawEvent, want)
		}
	}
	n, err := c.decoder.decode(c.decoded)
	c.events = c.decoded[:n]
	return err
}

// frontier is a min-heap of the cursors that have events left, by the time of
// their next one. It is written out because container/heap's interface calls
// would cost more than ordering an event does.
type frontier []frontierEntry

type frontierEntry struct {
	time   Time
	cursor int // an index, because storing a pointer costs a write barrier
}

func (f *frontier) push(entry frontierEntry) {
	h := append(*f, entry)
	for i := len(h) - 1; i > 0 && h[i].time < h[(i-1)/2].time; i = (i - 1) / 2 {
		h[i], h[(i-1)/2] = h[(i-1)/2], h[i]
	}
	*f = h
}

func (f *frontier) pop() {
	h := *f
	last := h[len(h)-1]
	if *f = h[:len(h)-1]; len(*f) > 0 {
		f.replaceFirst(last)
	}
}

func (f frontier) replaceFirst(entry frontierEntry) {
	i := 0
	for child := 1; child < len(f); child = 2*i + 1 {
		if child+1 < len(f) && f[child+1].time < f[child].time {
			child++
		}
		if entry.time <= f[child].time {
			break
		}
		f[i], i = f[child], child
	}
	f[i] = entry
}

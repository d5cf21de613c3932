package trace

import (
	"io"
	"math"
)

// merger interleaves the threads of a generation by time, keeping the order
// within each. It knows nothing of what the events mean, so it can work ahead
// of the orderer.
type merger struct {
	src      io.ReaderAt
	counts   *varintCounts
	frontier frontier
	cursors  []cursor // kept from one generation to the next for their buffers
}

// open starts on a generation. Its CPU samples count as one more thread, the last.
func (m *merger) open(g *generation) error {
	for len(m.cursors) <= len(g.threads) {
		m.cursors = append(m.cursors, cursor{src: m.src, thread: uint32(len(m.cursors))})
	}
	for i := range len(g.threads) + 1 {
		c := &m.cursors[i]
		if i == len(g.threads) {
			c.events, c.next = g.cpuEvents, 0
		} else {
			c.batches, c.decoder = g.threads[i].batches, decoder{counts: m.counts, clock: g.clock}
			if err := c.refill(); err != nil {
				return err
			}
		}
		if len(c.events) > 0 {
			m.frontier.push(frontierEntry{c.events[0].time, i})
		}
	}
	return nil
}

// merge fills out with the next events, and returns how many there were.
func (m *merger) merge(out []rawEvent) (n int, err error) {
	for n < len(out) && len(m.frontier) > 0 {
		n += m.mergeDecoded(out[n:])
		first := m.frontier[0].cursor
		c := &m.cursors[first]
		if c.next < len(c.events) {
			continue
		}
		if err := c.refill(); err != nil {
			return 0, err
		}
		if len(c.events) == 0 {
			m.frontier.pop()
		} else {
			m.frontier.replaceFirst(frontierEntry{c.events[0].time, first})
		}
	}
	return n, nil
}

// mergeDecoded goes on until the first cursor has no decoded event left. It
// makes no call, so its state stays in registers.
func (m *merger) mergeDecoded(out []rawEvent) int {
	n, frontier := 0, m.frontier
	for {
		first, until := frontier[0].cursor, frontier.secondTime()
		c := &m.cursors[first]
		events, room := c.events[c.next:], out[n:]
		// Events come in bursts, so the heap is left alone until another thread is due.
		i := 0
		for ; i < len(events) && i < len(room) && events[i].time <= until; i++ {
			room[i] = events[i]
		}
		n, c.next = n+i, c.next+i
		if i >= len(events) {
			return n
		}
		frontier.replaceFirst(frontierEntry{events[i].time, first})
		if n == len(out) {
			return n
		}
	}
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

func (f frontier) secondTime() Time {
	switch {
	case len(f) > 2:
		return min(f[1].time, f[2].time)
	case len(f) > 1:
		return f[1].time
	}
	return math.MaxInt64
}

func (f *frontier) pop() {
	h := *f
	last := h[len(h)-1]
	*f = h[:len(h)-1]
	if len(*f) > 0 {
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

package trace

import (
	"errors"
	"io"
)

// merger interleaves the threads of one generation after another. File order
// holds within a thread. Among threads the earliest event goes first, unless the
// orderer says that it depends on one still to come: clocks are not exact.
type merger struct {
	*orderer
	src      io.ReaderAt
	counts   *varintCounts
	frontier frontier
	cursors  []cursor // kept from one generation to the next for their buffers
	waiting  []frontierEntry
	retries  int64
}

var (
	errStuck   = errors.New("every thread waits for an event that is missing")
	errTangled = errors.New("the timestamps bear no relation to the order of events")
)

// merge emits the events of g.
func (m *merger) merge(g *generation) error {
	m.beginGeneration(g)
	m.openCursors(g)
	for len(m.frontier) > 0 && m.err == nil {
		m.fillChunk()
		if m.full() {
			m.flush()
		}
	}
	if len(m.waiting) > 0 {
		m.fail(errStuck)
	}
	m.checkTotals()
	m.forgetIdleThreads()
	return m.err
}

func (m *merger) openCursors(g *generation) {
	for len(m.cursors) <= len(g.threads) {
		m.cursors = append(m.cursors, cursor{src: m.src})
	}
	for i, t := range g.threads {
		c := &m.cursors[i]
		c.thread, c.batches, c.decoder = m.thread(t.thread), t.batches, decoder{counts: m.counts, clock: g.clock}
		if m.refill(c) {
			m.frontier.push(frontierEntry{c.events[0].time, i})
		}
	}
	if i := len(g.threads); len(g.cpuEvents) > 0 {
		m.cursors[i].thread, m.cursors[i].events, m.cursors[i].next = m.thread(noThread), g.cpuEvents, 0
		m.frontier.push(frontierEntry{g.cpuEvents[0].time, i})
	}
}

// refill reports whether c has more events.
func (m *merger) refill(c *cursor) bool {
	if err := c.refill(); err != nil {
		return m.fail(err)
	}
	return len(c.events) > 0
}

// fillChunk is the reader's innermost loop. It returns when the chunk is full,
// the frontier is empty, or something has gone wrong.
func (m *merger) fillChunk() {
	for len(m.frontier) > 0 && !m.full() {
		first := m.frontier[0]
		c, before := &m.cursors[first.cursor], m.now
		m.now = max(first.time, before+1)
		if !m.step(c.thread, &c.events[c.next]) {
			m.now, m.waiting = before, append(m.waiting, first)
			if m.frontier.pop(); m.err != nil {
				return
			}
			continue
		}
		m.count++
		if c.next++; c.next < len(c.events) || m.refill(c) {
			m.frontier.replaceFirst(frontierEntry{c.events[c.next].time, first.cursor})
		} else {
			m.frontier.pop()
		}
		if len(m.waiting) > 0 && !m.retryWaiting() {
			return
		}
	}
}

// retryWaiting gives the threads that had to wait another turn.
func (m *merger) retryWaiting() bool {
	for _, entry := range m.waiting {
		m.frontier.push(entry)
	}
	m.retries += int64(len(m.waiting))
	m.waiting = m.waiting[:0]
	// Without a budget, many stuck threads would make the merge quadratic.
	return m.retries <= 64*m.count+1<<22 || m.fail(errTangled)
}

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
	cursors  []*cursor // kept from one generation to the next for their buffers
	waiting  []*cursor
	retries  int64
}

var (
	errStuck   = errors.New("every thread waits for an event that is missing")
	errTangled = errors.New("the timestamps bear no relation to the order of events")
)

// merge emits the events of g.
func (m *merger) merge(g *generation) error {
	m.beginGeneration(g)
	if err := m.openCursors(g); err != nil {
		return err
	}
	for len(m.frontier) > 0 && m.err == nil {
		if m.full() {
			m.flush()
		}
		if !m.advance() {
			m.advanceLater()
		}
	}
	m.checkTotals()
	m.forgetIdleThreads()
	return m.err
}

func (m *merger) openCursors(g *generation) error {
	for i, t := range g.threads {
		if i == len(m.cursors) {
			m.cursors = append(m.cursors, &cursor{src: m.src})
		}
		c := m.cursors[i]
		c.thread, c.batches, c.decoder = m.thread(t.thread), t.batches, decoder{counts: m.counts, clock: g.clock}
		if err := c.refill(); err != nil {
			return err
		}
		if len(c.events) > 0 {
			m.frontier.push(c)
		}
	}
	if len(g.cpuEvents) > 0 {
		m.frontier.push(&cursor{thread: m.thread(noThread), events: g.cpuEvents})
	}
	return nil
}

// advance emits the frontier's first event, if it is ready.
func (m *merger) advance() bool {
	c := m.frontier[0].cursor
	e := &c.events[0]
	before := m.now
	m.now = max(e.time, before+1)
	if !m.step(c.thread, e) {
		m.now = before
		return false
	}
	m.count++
	if c.events = c.events[1:]; len(c.events) == 0 {
		if err := c.refill(); err != nil {
			m.fail(err)
		}
		if len(c.events) == 0 {
			m.frontier.pop()
			return true
		}
	}
	m.frontier.replaceFirst(frontierEntry{c.events[0].time, c})
	return true
}

// advanceLater emits the earliest event that is ready, when the first is not.
func (m *merger) advanceLater() {
	m.waiting = m.waiting[:0]
	for ready := false; !ready && m.err == nil; ready = m.advance() {
		m.waiting = append(m.waiting, m.frontier[0].cursor)
		if m.frontier.pop(); len(m.frontier) == 0 {
			m.fail(errStuck)
			return
		}
	}
	for _, c := range m.waiting {
		m.frontier.push(c)
	}
	// Without a budget, many stuck threads would make the merge quadratic.
	if m.retries += int64(len(m.waiting)); m.retries > 64*m.count+1<<22 {
		m.fail(errTangled)
	}
}

package perfetto

import (
	"io"
	"strconv"

	"github.com/goscope/goscope/internal/slab"
	"github.com/goscope/goscope/internal/trace"
)

// file is what the recordings of one export share.
type file struct {
	w       io.Writer
	pending message
	written int64
	err     error // the first of w
	// Both kinds of id hold for the whole file. They count up, to stay short.
	lastTrack trackID
	lastFlow  uint64
}

func (f *file) flush() error {
	if f.err == nil {
		_, f.err = f.w.Write(f.pending)
	}
	f.written += int64(len(f.pending))
	f.pending = f.pending[:0]
	return f.err
}

// sequence writes one recording's packets. Perfetto sorts them by time, and
// keeps the file's order among equal times. So a slice can be written whole
// once it has ended, provided that the one around it has been begun.
type sequence struct {
	*file
	interner
	id uint64
	// offset is where the recording starts on the file's clock.
	offset trace.Time
	// from and to bound what is written, on the recording's clock.
	from, to trace.Time
	args     message // for the next event
}

func (s *sequence) openPacket() (message, int) {
	m, start := s.pending.openLow(tracePacket)
	return m.low(packetSequence, s.id), start
}

func (s *sequence) closePacket(m message, start int) {
	const enough = 256 << 10
	if s.pending = m.close(start); len(s.pending) >= enough {
		_ = s.flush() // it keeps the error
	}
}

type trackID uint64

type track struct {
	parent trackID
	name   string
	rank   int
	// merged tracks of one name and parent are shown as one, with a row for each slice that overlaps.
	merged bool
	unit   uint64 // makes it a counter
}

func (s *sequence) addTrack(t track) trackID {
	s.lastTrack++
	m, packet := s.openPacket()
	m, descriptor := m.open(packetTrack)
	m = m.uint(trackUUID, uint64(s.lastTrack)).uint(trackParent, uint64(t.parent)).text(trackName, t.name).uint(trackRank, uint64(t.rank))
	switch {
	case t.unit != 0:
		var counter int
		m, counter = m.open(trackCounter)
		m = m.uint(counterUnit, t.unit).close(counter)
	case t.merged:
		m = m.uint(trackMerging, mergeByName)
	default:
		m = m.uint(trackMerging, mergeNever).uint(trackOrdering, orderByRank)
	}
	s.closePacket(m.close(descriptor), packet)
	return s.lastTrack
}

// label is what a slice or an instant says, besides the sequence's args.
type label struct {
	category category
	name     nameID
	// goroutine, without a name, names it as "G17".
	goroutine     uint64
	stack         trace.StackID
	flow, flowEnd uint64
}

func (s *sequence) holds(t trace.Time) bool { return s.from <= t && t <= s.to }

// clip cuts a span to the window, and reports whether any of it is left.
func (s *sequence) clip(start, end trace.Time) (trace.Time, trace.Time, bool) {
	from, to := max(start, s.from), min(end, s.to)
	return from, to, from < to || start == end && from == to
}

func (s *sequence) event(kind uint64, track trackID, t trace.Time, l *label) {
	if l.stack != trace.NoStack && !*slab.Grow(&s.stacks, slab.Slot(l.stack)) {
		s.internStack(l.stack)
	}
	m, packet := s.openPacket()
	m, event := m.low(packetTimestamp, uint64(s.offset+t)).low(packetFlags, needsState).openLow(packetEvent)
	m = m.low(eventType, kind).low(eventTrack, uint64(track)).low(eventCategory, uint64(l.category))
	if l.name != 0 {
		m = m.low(eventNameID, uint64(l.name))
	} else {
		var name int
		m, name = m.open(eventName)
		m = message(strconv.AppendUint(append(m, 'G'), l.goroutine, 10)).close(name)
	}
	if l.stack != trace.NoStack {
		m = m.uint(eventStack, uint64(l.stack))
	}
	if l.flow != 0 {
		m = m.fixed(eventFlow, l.flow)
	}
	if l.flowEnd != 0 {
		m = m.fixed(eventFlowEnd, l.flowEnd)
	}
	if len(s.args) > 0 {
		m, s.args = append(m, s.args...), s.args[:0]
	}
	s.closePacket(m.close(event), packet)
}

// end ends a track's innermost slice, to which Perfetto adds the args.
func (s *sequence) end(track trackID, t trace.Time) {
	m, packet := s.openPacket()
	m = m.low(packetFlags, needsState)
	m, event := m.low(packetTimestamp, uint64(s.offset+t)).openLow(packetEvent)
	m, s.args = append(m.low(eventType, sliceEnd).low(eventTrack, uint64(track)), s.args...), s.args[:0]
	s.closePacket(m.close(event), packet)
}

func (s *sequence) slice(track trackID, start, end trace.Time, l *label) {
	s.event(sliceBegin, track, start, l)
	// Half of all packets are such a bare end.
	m, packet := s.pending.openLow(tracePacket)
	m, event := m.low(packetSequence, s.id).low(packetTimestamp, uint64(s.offset+end)).openLow(packetEvent)
	s.pending = m.low(eventType, sliceEnd).low(eventTrack, uint64(track)).closeShort(event).closeShort(packet)
}

func (s *sequence) count(track trackID, t trace.Time, value int64) {
	m, packet := s.openPacket()
	m, event := m.low(packetTimestamp, uint64(s.offset+t)).openLow(packetEvent)
	m = m.low(eventType, counterSample).low(eventTrack, uint64(track)).uint(eventValue, uint64(value))
	s.closePacket(m.close(event), packet)
}

// number adds an arg to the next event, unless it is 0.
func (s *sequence) number(name argName, value uint64) {
	if value != 0 {
		m, arg := s.args.openLow(eventArg)
		s.args = m.low(argNameID, uint64(name)).low(argUint, value).closeShort(arg)
	}
}

// flag adds an arg to the next event, if it is set.
func (s *sequence) flag(name argName, set bool) {
	if set {
		m, arg := s.args.openLow(eventArg)
		s.args = m.low(argNameID, uint64(name)).low(argBool, 1).close(arg)
	}
}

func (s *sequence) text(name argName, value string) {
	m, arg := s.args.openLow(eventArg)
	s.args = m.low(argNameID, uint64(name)).text(argString, value).close(arg)
}

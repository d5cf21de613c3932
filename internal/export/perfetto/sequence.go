package perfetto

import (
	"io"
	"strconv"

	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/export/pb"
	"github.com/goscope/goscope/internal/format/trace"
)

// file is what the recordings of one export share.
type file struct {
	w       io.Writer
	pending pb.Message
	err     error // the first of w
	// Both kinds of id hold for the whole file. They count up, to stay short.
	lastTrack trackID
	lastFlow  uint64
}

func (f *file) flush() error {
	if f.err == nil {
		_, f.err = f.w.Write(f.pending)
	}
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
	args     pb.Message // for the next event
}

func (s *sequence) openPacket() (pb.Message, int) {
	m, start := s.pending.Open(tracePacket)
	return m.Uint(packetSequence, s.id), start
}

func (s *sequence) closePacket(m pb.Message, start int) {
	const enough = 256 << 10
	s.pending = m.Close(start)
	if len(s.pending) >= enough {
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
	m, descriptor := m.Open(packetTrack)
	m = m.Uint(trackUUID, uint64(s.lastTrack)).Uint(trackParent, uint64(t.parent)).Text(trackName, t.name).
		Uint(trackRank, uint64(t.rank))
	switch {
	case t.unit != 0:
		var counter int
		m, counter = m.Open(trackCounter)
		m = m.Uint(counterUnit, t.unit).Close(counter)
	case t.merged:
		m = m.Uint(trackMerging, mergeByName)
	default:
		m = m.Uint(trackMerging, mergeNever).Uint(trackOrdering, orderByRank)
	}
	s.closePacket(m.Close(descriptor), packet)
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
	m, event := m.Uint(packetTimestamp, uint64(s.offset+t)).Uint(packetFlags, needsState).Open(packetEvent)
	m = m.Uint(eventType, kind).Uint(eventTrack, uint64(track)).Uint(eventCategory, uint64(l.category))
	if l.name != 0 {
		m = m.Uint(eventNameID, uint64(l.name))
	} else {
		var name int
		m, name = m.Open(eventName)
		m = pb.Message(strconv.AppendUint(append(m, 'G'), l.goroutine, 10)).Close(name)
	}
	if l.stack != trace.NoStack {
		m = m.Uint(eventStack, uint64(l.stack))
	}
	if l.flow != 0 {
		m = m.Fixed(eventFlow, l.flow)
	}
	if l.flowEnd != 0 {
		m = m.Fixed(eventFlowEnd, l.flowEnd)
	}
	if len(s.args) > 0 {
		m, s.args = append(m, s.args...), s.args[:0]
	}
	s.closePacket(m.Close(event), packet)
}

// end ends a track's innermost slice, to which Perfetto adds the args.
func (s *sequence) end(track trackID, t trace.Time) {
	m, packet := s.openPacket()
	m = m.Uint(packetFlags, needsState)
	m, event := m.Uint(packetTimestamp, uint64(s.offset+t)).Open(packetEvent)
	m, s.args = append(m.Uint(eventType, sliceEnd).Uint(eventTrack, uint64(track)), s.args...), s.args[:0]
	s.closePacket(m.Close(event), packet)
}

func (s *sequence) slice(track trackID, start, end trace.Time, l *label) {
	s.event(sliceBegin, track, start, l)
	// Half of all packets are such a bare end.
	m, packet := s.pending.Open(tracePacket)
	m, event := m.Uint(packetSequence, s.id).Uint(packetTimestamp, uint64(s.offset+end)).Open(packetEvent)
	s.pending = m.Uint(eventType, sliceEnd).Uint(eventTrack, uint64(track)).CloseShort(event).CloseShort(packet)
}

func (s *sequence) count(track trackID, t trace.Time, value int64) {
	m, packet := s.openPacket()
	m, event := m.Uint(packetTimestamp, uint64(s.offset+t)).Open(packetEvent)
	m = m.Uint(eventType, counterSample).Uint(eventTrack, uint64(track)).Uint(eventValue, uint64(value))
	s.closePacket(m.Close(event), packet)
}

// number adds an arg to the next event, unless it is 0.
func (s *sequence) number(name argName, value uint64) {
	if value != 0 {
		m, arg := s.args.Open(eventArg)
		s.args = m.Uint(argNameID, uint64(name)).Uint(argUint, value).CloseShort(arg)
	}
}

// flag adds an arg to the next event, if it is set.
func (s *sequence) flag(name argName, set bool) {
	if set {
		m, arg := s.args.Open(eventArg)
		s.args = m.Uint(argNameID, uint64(name)).Uint(argBool, 1).Close(arg)
	}
}

func (s *sequence) text(name argName, value string) {
	m, arg := s.args.Open(eventArg)
	s.args = m.Uint(argNameID, uint64(name)).Text(argString, value).Close(arg)
}

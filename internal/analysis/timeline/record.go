package timeline

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/goscope/goscope/internal/format/trace"
)

// Class is what a pixel's share is of. States that a reader need not tell apart at a glance share one.
type Class uint8

// The classes of spans. A track of marks or values numbers its own from 0.
const (
	Running Class = iota
	Collecting
	Runnable
	InSyscall
	OnNetwork
	OnGoroutine
	Resting
	Plain // a region or a pause
	// Classes is their number, and also stands for a gap.
	Classes
)

// tag says what a record is.
type tag uint8

const (
	// Below this, a record moves a goroutine from the class tag/9 to the class tag%9.
	setLevel tag = 81

	wakeMark   = setLevel + tag(Classes)
	sampleMark = wakeMark + 1
	logMark    = wakeMark + 2

	// From here on a record begins a span, which lasts until the next record.
	stateSpan  tag = 128 // plus a trace.State
	gap            = stateSpan + tag(trace.NotExist)
	regionSpan     = stateSpan + trace.NumStates
	pauseSpan      = regionSpan + 1
	cycleSpan      = regionSpan + 2
)

func moveTag(from, to Class) tag { return tag(from*(Classes+1) + to) }

func stateTag(s trace.State) tag { return stateSpan + tag(s) }

var classOfSpan = func() (classes [256]Class) {
	for s := range trace.State(trace.NumStates) {
		classes[stateTag(s)] = classOf(s)
	}
	classes[regionSpan], classes[pauseSpan], classes[cycleSpan] = Plain, Plain, Collecting
	return classes
}()

func classOf(s trace.State) Class {
	switch s {
	case trace.NotExist:
		return Classes
	case trace.Running:
		return Running
	case trace.Assisting, trace.Sweeping, trace.Marking, trace.MarkingIdle, trace.BlockedAssist,
		trace.BlockedUntilGCEnds:
		return Collecting
	case trace.Runnable, trace.BlockedPreempted:
		return Runnable
	case trace.Syscall, trace.SyscallBlocked:
		return InSyscall
	case trace.BlockedNetwork:
		return OnNetwork
	case trace.BlockedSelect, trace.BlockedCond, trace.BlockedSync, trace.BlockedChanSend, trace.BlockedChanReceive,
		trace.BlockedCoroutine:
		return OnGoroutine
	}
	return Resting
}

// record is one change on a track.
//
//	          other                   stack       detail
//	state     waker, or who has the   its own     the waker's stack
//	          processor or thread
//	region                            its start   name
//	pause     who asked               its stack   reason
//	wake      who was woken
//	sample                            its stack
//	log       the message's offset    its length  category
//	level     the value
type record struct {
	time          trace.Time
	tag           tag
	other         uint64
	stack, detail uint32
}

// longestRecord has room for a tag and four varints.
const longestRecord = 32

// appendTo checks the room once, where AppendUvarint would for each byte. That halves its time.
func (r *record) appendTo(data []byte, previous trace.Time) []byte {
	if cap(data)-len(data) < longestRecord {
		data = slices.Grow(data, longestRecord)
	}
	out, n := (*[longestRecord]byte)(data[len(data):][:longestRecord]), uint(1)
	put := func(v uint64) {
		for ; v >= 0x80; v >>= 7 {
			out[n%longestRecord] = byte(v) | 0x80
			n++
		}
		out[n%longestRecord] = byte(v)
		n++
	}
	out[0] = byte(r.tag)
	put(uint64(r.time - previous))
	if r.tag >= setLevel && r.tag != gap {
		put(r.other)
		put(uint64(r.stack))
		put(uint64(r.detail))
	}
	return data[:len(data)+int(n)]
}

// next turns r into the record after it, and returns the rest of the data.
func (r *record) next(data []byte) []byte {
	in := numbers(data[1:])
	*r = record{time: r.time + trace.Time(in.next()), tag: tag(data[0])}
	if r.tag >= setLevel && r.tag != gap {
		r.other, r.stack, r.detail = in.next(), uint32(in.next()), uint32(in.next())
	}
	return in
}

// skim is next for a reader that needs only a record's time and tag, and a level's value. Nearly all of a
// zoomed-out view's time is spent here, so it finds the ends of numbers a word at a time.
func (r *record) skim(data []byte) []byte {
	const continues = 0x8080808080808080
	if len(data) < 1+2*8 || tag(data[0])-setLevel < tag(Classes) {
		return r.next(data)
	}
	word := binary.LittleEndian.Uint64(data[1:])
	size := bits.TrailingZeros64(^word&continues)/8 + 1
	if size > 4 {
		return r.next(data)
	}
	kind, rest := tag(data[0]), data[1+size:]
	if kind >= setLevel && kind != gap {
		ends := ^binary.LittleEndian.Uint64(rest) & continues
		ends &= ends - 1
		ends &= ends - 1
		if ends == 0 {
			return r.next(data)
		}
		rest = rest[bits.TrailingZeros64(ends)/8+1:]
	}
	word &= 1<<(8*size) - 1
	r.tag, r.time = kind, r.time+trace.Time(word&0x7f|word&0x7f00>>1|word&0x7f0000>>2|word&0x7f000000>>3)
	return rest
}

// numbers is varints that this package has written.
type numbers []byte

func (in *numbers) next() uint64 {
	value, n := binary.Uvarint(*in)
	*in = (*in)[n:]
	return value
}

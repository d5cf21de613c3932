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
	Plain // a region or a pause; among the counts of goroutines, those that wait for the GC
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

// A record is its tag, a byte with the widths of its four numbers, and the numbers. Unlike a varint, a number takes
// no branch, since it is always moved as eight bytes, and a zero takes no room.
const (
	// An index modulo longest needs no bounds check.
	longest    = 32
	recordRoom = longest + 8
)

// widths has the bytes that each number may take, and codeOf which of those holds so many bits.
var (
	widths = [4][4]uint8{{1, 2, 3, 8}, {0, 1, 3, 8}, {0, 1, 2, 4}, {0, 1, 2, 4}}
	codeOf = func() (codes [4][65]uint8) {
		for i := range codes {
			for length := range codes[i] {
				code, _ := slices.BinarySearch(widths[i][:], uint8(length+7)/8)
				codes[i][length] = uint8(code)
			}
		}
		return codes
	}()
)

func (r *record) appendTo(data []byte, previous trace.Time) []byte {
	if cap(data)-len(data) < recordRoom {
		data = slices.Grow(data, recordRoom)
	}
	out := (*[recordRoom]byte)(data[len(data):][:recordRoom])
	codes, n := uint8(0), uint8(2)
	put := func(i int, v uint64) {
		code := codeOf[i][bits.Len64(v)]
		binary.LittleEndian.PutUint64(out[n%longest:][:8], v)
		codes, n = codes|code<<(2*i), n+widths[i][code%4]
	}
	put(0, uint64(r.time-previous))
	put(1, r.other)
	if r.stack|r.detail != 0 { // most records have neither
		put(2, uint64(r.stack))
		put(3, uint64(r.detail))
	}
	out[0], out[1] = byte(r.tag), codes
	return data[:len(data)+int(n)]
}

// next turns r into the record after it, and returns the rest of the data.
func (r *record) next(data []byte) []byte {
	var in *[recordRoom]byte
	if cap(data) >= recordRoom {
		in = (*[recordRoom]byte)(data[:recordRoom])
	} else {
		var padded [recordRoom]byte
		copy(padded[:], data)
		in = &padded
	}
	codes, n := in[1], uint8(2)
	get := func(i int) uint64 {
		width := widths[i][codes>>(2*i)%4]
		v := binary.LittleEndian.Uint64(in[n%longest:][:8]) & (1<<(8*width) - 1)
		n += width
		return v
	}
	r.tag = tag(in[0])
	r.time += trace.Time(get(0))
	r.other = get(1)
	r.stack = uint32(get(2))
	r.detail = uint32(get(3))
	return data[n:]
}

// numbers is varints that this package has written.
type numbers []byte

func (in *numbers) next() uint64 {
	value, n := binary.Uvarint(*in)
	*in = (*in)[n:]
	return value
}

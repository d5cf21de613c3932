package journal

import (
	"encoding/binary"
	"math/bits"
	"time"

	"github.com/goscope/goscope/internal/format/trace"
)

// Ref finds an entry. Later entries have larger ones.
type Ref uint64

// None is the Ref of no entry.
const None Ref = 0

// Kind says what an entry records.
type Kind uint8

// The kinds of entry.
const (
	// Wait is a time away from the goroutine's own code.
	Wait Kind = iota
	// Birth is a goroutine's first entry. Stack is its entry function, and Waker its creator.
	Birth
	// Sample is a CPU sample, and takes no time.
	Sample
	// Unfinished is a Wait that the trace does not show the end of.
	Unfinished
)

// Entry is one interruption of a goroutine, which ran its own code from the
// Resumed of its previous entry until Stopped. It was in State at Stack until
// Woken, and runnable from then until Resumed.
type Entry struct {
	Stopped, Woken, Resumed trace.Time
	// Paused is the part of the runnable time for which the world was stopped.
	Paused time.Duration
	// Previous is the goroutine's own entry before this. Waker is the latest
	// entry of the goroutine that ended the wait, from WakerStack.
	Previous, Waker   Ref
	Stack, WakerStack trace.StackID
	// Owner is the goroutine's id, or 0 if nobody will ask.
	Owner uint64
	State trace.State
	Kind  Kind
}

// An entry is a word with its kind, its state and the length of each of seven numbers, and then the numbers. Unlike
// varints this takes no branch to write or read, since a number is always moved as eight bytes.
// The two that most entries lack follow as varints.
const (
	headSize = 4
	hasRest  = 1 << 21
	// An index modulo longest needs no bounds check.
	longest  = 128
	maxEntry = longest + 8
)

// encode returns the entry's length. Its time is written from base, and its links from its own place.
func (e *Entry) encode(out *[maxEntry]byte, at Ref, base trace.Time) int {
	var waker Ref
	if e.Waker != None {
		waker = at - e.Waker
	}
	head, n := uint(e.State)<<24|uint(e.Kind)<<22, uint(headSize)
	put := func(i uint, v uint64) {
		size := uint(bits.Len64(v<<1|1)+6) / 8
		binary.LittleEndian.PutUint64(out[n%longest:][:8], v)
		head, n = head|size<<(3*i), n+size
	}
	put(0, uint64(e.Resumed-base))
	put(1, uint64(e.Resumed-e.Woken))
	put(2, uint64(e.Woken-e.Stopped))
	put(3, uint64(at-e.Previous))
	put(4, uint64(waker))
	put(5, uint64(e.Stack))
	put(6, uint64(e.WakerStack))
	if e.Paused != 0 || e.Owner != 0 {
		head |= hasRest
		n += uint(binary.PutUvarint(out[n:], uint64(e.Paused)))
		n += uint(binary.PutUvarint(out[n:], e.Owner))
	}
	binary.LittleEndian.PutUint32(out[:], uint32(head))
	return int(n)
}

func (e *Entry) decode(in *[maxEntry]byte, at Ref, base trace.Time) {
	head, n := binary.LittleEndian.Uint32(in[:]), uint(headSize)
	get := func(i uint) uint64 {
		size := uint(head >> (3 * i) & 7)
		v := binary.LittleEndian.Uint64(in[n%longest:][:8]) & (1<<(8*size) - 1)
		n += size
		return v
	}
	e.State, e.Kind = trace.State(head>>24), Kind(head>>22&3)
	e.Resumed = base + trace.Time(get(0))
	e.Woken = e.Resumed - trace.Time(get(1))
	e.Stopped = e.Woken - trace.Time(get(2))
	e.Previous = at - Ref(get(3))
	e.Waker = Ref(get(4))
	if e.Waker != None {
		e.Waker = at - e.Waker
	}
	e.Stack = trace.StackID(get(5))
	e.WakerStack = trace.StackID(get(6))
	e.Paused, e.Owner = 0, 0
	if head&hasRest != 0 {
		paused, size := binary.Uvarint(in[n:])
		e.Paused = time.Duration(paused)
		e.Owner, _ = binary.Uvarint(in[n+uint(size):])
	}
}

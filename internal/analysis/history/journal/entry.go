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

// An entry is a word with its kind, its state and the length of each of nine
// numbers, and then the numbers. Unlike varints this takes no branch to write
// or read, since a number is always moved as eight bytes.
const (
	fields   = 9
	headSize = 5
	maxEntry = headSize + fields*8
)

// encode returns the entry's length. Its time is written from base, and its links from its own place.
func (e *Entry) encode(out *[maxEntry]byte, at Ref, base trace.Time) int {
	var waker Ref
	if e.Waker != None {
		waker = at - e.Waker
	}
	head, n := uint64(e.State)<<32|uint64(e.Kind)<<30, uint(headSize)
	put := func(i uint, v uint64) {
		size := uint(bits.Len64(v)+7) / 8
		binary.LittleEndian.PutUint64(out[n:], v)
		head, n = head|uint64(size)<<(3*i), n+size
	}
	put(0, uint64(e.Resumed-base))
	put(1, uint64(e.Resumed-e.Woken))
	put(2, uint64(e.Woken-e.Stopped))
	put(3, uint64(e.Paused))
	put(4, uint64(at-e.Previous))
	put(5, uint64(waker))
	put(6, uint64(e.Stack))
	put(7, uint64(e.WakerStack))
	put(8, e.Owner&(1<<56-1))
	binary.LittleEndian.PutUint32(out[:], uint32(head))
	out[4] = byte(head >> 32)
	return int(n)
}

func (e *Entry) decode(in *[maxEntry]byte, at Ref, base trace.Time) {
	head, n := binary.LittleEndian.Uint32(in[:]), uint(headSize)
	get := func(i uint) uint64 {
		size := uint(head >> (3 * i) & 7)
		v := binary.LittleEndian.Uint64(in[n:]) & (1<<(8*size) - 1)
		n += size
		return v
	}
	e.State, e.Kind = trace.State(in[4]), Kind(head>>30)
	e.Resumed = base + trace.Time(get(0))
	e.Woken = e.Resumed - trace.Time(get(1))
	e.Stopped = e.Woken - trace.Time(get(2))
	e.Paused = time.Duration(get(3))
	e.Previous = at - Ref(get(4))
	e.Waker = Ref(get(5))
	if e.Waker != None {
		e.Waker = at - e.Waker
	}
	e.Stack = trace.StackID(get(6))
	e.WakerStack = trace.StackID(get(7))
	e.Owner = get(8)
}

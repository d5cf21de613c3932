package heapwalk

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
)

// ValueSize is how many bytes of a word an image has, which is enough for any address or length.
const ValueSize = 6

// Region is a stretch of memory, of which only some words are known. The others read as 0.
type Region struct {
	Base, Size uint64
	// ObjectSize is 0 outside the heap.
	ObjectSize uint64
	IsStack    bool
	// Each object either begins with a Header of this size, which is the address of its type, or has the Type.
	Header, Type uint64

	blocks  []block
	values  []byte
	counted [mostObjects / 64]uint64 // a bit for each object of the heap that has a holder
	sampled bool
	objects []extent // outside the heap
}

// mostObjects is how many a span can have.
const mostObjects = 1024

// block has a bit for each of 64 words.
type block struct {
	known    uint64
	pointers uint64 // that a walk has yet to follow
	before   int    // how many words are known in earlier blocks
}

func (r *Region) inHeap() bool                 { return r.ObjectSize != 0 }
func (r *Region) contains(address uint64) bool { return address-r.Base < r.Size }

// blockOf returns the block of an address, and its bit there.
func (r *Region) blockOf(address uint64) (*block, uint64) {
	i := (address - r.Base) / word
	if i/64 >= uint64(len(r.blocks)) {
		return &noBlock, 0
	}
	return &r.blocks[i/64], 1 << (i % 64)
}

var noBlock block

func (r *Region) word(address uint64) uint64 {
	b, bit := r.blockOf(address)
	if b.known&bit == 0 {
		return 0
	}
	rank := b.before + bits.OnesCount64(b.known&(bit-1))
	return binary.LittleEndian.Uint64(r.values[rank*ValueSize:]) & (1<<(8*ValueSize) - 1)
}

func (r *Region) markPointer(address uint64) {
	if b, bit := r.blockOf(address); b.known&bit != 0 {
		b.pointers |= bit
	}
}

// take returns the pointer at an address, unless it has been followed already. Then it returns 0.
func (r *Region) take(address uint64) uint64 {
	b, bit := r.blockOf(address)
	if b.pointers&bit == 0 {
		return 0
	}
	b.pointers &^= bit
	return r.word(address)
}

// nextPointer returns the address of the first one left from an address on, or end if there is none before that.
func (r *Region) nextPointer(from, end uint64) uint64 {
	for i := (from - r.Base) / word; i/64 < uint64(len(r.blocks)) && r.Base+i*word < end; i += 64 - i%64 {
		if left := r.blocks[i/64].pointers >> (i % 64); left != 0 {
			return min(end, r.Base+(i+uint64(bits.TrailingZeros64(left)))*word)
		}
	}
	return end
}

// countedBit returns where it is noted whether an object of the heap has a holder.
func (r *Region) countedBit(address uint64) (*uint64, uint64) {
	i := (address - r.Base) / r.ObjectSize % mostObjects
	return &r.counted[i/64], 1 << (i % 64)
}

func (r *Region) hasPointers(e extent) bool { return r.nextPointer(e.start, e.end) < e.end }

// objectAt returns the object around an address, less its header. Where none is known, it is empty.
func (r *Region) objectAt(address uint64) extent {
	if r.inHeap() {
		start := address - (address-r.Base)%r.ObjectSize
		return extent{start + r.Header, start + r.ObjectSize}
	}
	i, _ := slices.BinarySearchFunc(r.objects, address, func(e extent, a uint64) int { return cmp.Compare(e.end-1, a) })
	if i == len(r.objects) || address < r.objects[i].start {
		return extent{address, address}
	}
	return r.objects[i]
}

// typeOf returns the address of the type of an object's elements. The runtime only notes it for
// large ones with pointers.
func (r *Region) typeOf(object extent) uint64 {
	if r.Header != 0 {
		return r.word(object.start - r.Header)
	}
	return r.Type
}

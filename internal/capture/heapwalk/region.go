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

	known  bitmap
	before []uint32 // how many words are known before each element of that bitmap
	values []byte
	// pointers are the words that a walk has yet to follow.
	pointers bitmap

	// An object of the heap is counted once it has a holder, and covered once most of it has a type.
	counted, covered bitmap
	sampled          bool
	objects          []extent // outside the heap
}

type bitmap []uint64

func newBitmap(size uint64) bitmap { return make(bitmap, (size+63)/64) }

func (b bitmap) has(i uint64) bool { return i/64 < uint64(len(b)) && b[i/64]&(1<<(i%64)) != 0 }
func (b bitmap) set(i uint64)      { b[i/64] |= 1 << (i % 64) }
func (b bitmap) clear(i uint64)    { b[i/64] &^= 1 << (i % 64) }

// Know says that the word with some index is among the region's values.
func (r *Region) Know(index uint64, isPointer bool) {
	if r.known == nil {
		r.known, r.pointers = newBitmap(r.Size/word+1), newBitmap(r.Size/word+1)
	}
	r.known.set(index)
	if isPointer {
		r.pointers.set(index)
	}
}

// SetValues copies those of the known words, which are in order and little-endian.
func (r *Region) SetValues(values []byte) {
	if r.known == nil {
		return
	}
	r.values = make([]byte, len(values)+word-ValueSize) // so that the last one can be read as a word
	copy(r.values, values)
	r.before = make([]uint32, len(r.known))
	for i := 1; i < len(r.known); i++ {
		r.before[i] = r.before[i-1] + uint32(bits.OnesCount64(r.known[i-1]))
	}
}

func (r *Region) inHeap() bool                 { return r.ObjectSize != 0 }
func (r *Region) contains(address uint64) bool { return address-r.Base < r.Size }
func (r *Region) index(address uint64) uint64  { return (address - r.Base) / word }

func (r *Region) word(address uint64) uint64 {
	i := r.index(address)
	if !r.known.has(i) {
		return 0
	}
	rank := int(r.before[i/64]) + bits.OnesCount64(r.known[i/64]&(1<<(i%64)-1))
	return binary.LittleEndian.Uint64(r.values[rank*ValueSize:]) & (1<<(8*ValueSize) - 1)
}

// take returns the pointer at an address, unless it has been followed already. Then it returns 0.
func (r *Region) take(address uint64) uint64 {
	if !r.pointers.has(r.index(address)) {
		return 0
	}
	r.pointers.clear(r.index(address))
	return r.word(address)
}

// nextPointer returns the address of the first one left from an address on, or end if there is none before that.
func (r *Region) nextPointer(from, end uint64) uint64 {
	for i := r.index(from); i/64 < uint64(len(r.pointers)) && r.Base+i*word < end; i += 64 - i%64 {
		if left := r.pointers[i/64] >> (i % 64); left != 0 {
			return min(end, r.Base+(i+uint64(bits.TrailingZeros64(left)))*word)
		}
	}
	return end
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

// typeOf returns the address of the type of an object's elements. The runtime only notes it for large ones with pointers.
func (r *Region) typeOf(object extent) uint64 {
	if r.Header != 0 {
		return r.word(object.start - r.Header)
	}
	return r.Type
}

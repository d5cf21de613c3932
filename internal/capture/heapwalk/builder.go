package heapwalk

import (
	"encoding/binary"
	"math/bits"

	"github.com/goscope/goscope/internal/base/slab"
)

// Builder makes regions, one after another. They share large tables, because those get huge pages.
type Builder struct {
	blocks []block
	values []byte

	roomForRegions []Region
	roomForBlocks  []block
	roomForValues  []byte
}

// Know gives the next region a word, at a higher index than the last. Only the low bytes of its value count.
func (b *Builder) Know(index, value uint64, isPointer bool) {
	for uint64(len(b.blocks)) <= index/64 {
		b.blocks = append(b.blocks, block{})
	}
	b.blocks[index/64].known |= 1 << (index % 64)
	if isPointer {
		b.blocks[index/64].pointers |= 1 << (index % 64)
	}
	b.values = binary.LittleEndian.AppendUint64(b.values, value)[:len(b.values)+ValueSize]
}

// Finish returns a region with the words that have become known.
func (b *Builder) Finish(r Region) *Region {
	for i := 1; i < len(b.blocks); i++ {
		b.blocks[i].before = b.blocks[i-1].before + bits.OnesCount64(b.blocks[i-1].known)
	}
	b.values = append(b.values, make([]byte, word-ValueSize)...) // so that the last can be read as a word
	r.blocks, r.values = keep(&b.roomForBlocks, b.blocks, 1<<19), keep(&b.roomForValues, b.values, 1<<24)
	b.blocks, b.values = b.blocks[:0], b.values[:0]
	return &keep(&b.roomForRegions, []Region{r}, 1<<15)[0]
}

// keep copies some items into a table, and begins one of the given length when that is full.
func keep[T any](room *[]T, items []T, length int) []T {
	if len(items) > len(*room) {
		*room = slab.Make[T](max(len(items), length))
	}
	kept := (*room)[:copy(*room, items)]
	*room = (*room)[len(kept):]
	return kept
}

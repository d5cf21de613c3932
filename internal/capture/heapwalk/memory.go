package heapwalk

import (
	"cmp"
	"slices"
)

// memory finds the regions of an image by address. For the heap it has tables, since a search for each
// pointer misses the processor's caches many times over: bench/bigheap's graph shows the difference.
type memory struct {
	arenas map[uint64]*arena
	others []*Region // in order of address
}

// A span of the heap begins at a page. An arena is just a good many of those.
const pageSize, arenaSize = 8 << 10, 64 << 20

type arena struct {
	spans [arenaSize / pageSize]*Region
	// covered are the words from which most of an object has been given a type. More pointers to them tell nothing new.
	covered [arenaSize / word / 64]uint64
}

func memoryOf(regions []*Region) memory {
	m := memory{arenas: map[uint64]*arena{}}
	var room []arena
	for _, r := range regions {
		if !r.inHeap() {
			m.others = append(m.others, r)
			continue
		}
		for page := r.Base; page < r.Base+r.Size; page += pageSize {
			if m.arenas[page/arenaSize] == nil {
				m.arenas[page/arenaSize] = &keep(&room, make([]arena, 1), 8)[0]
			}
			m.arenas[page/arenaSize].spans[page%arenaSize/pageSize] = r
		}
	}
	slices.SortFunc(m.others, func(a, b *Region) int { return cmp.Compare(a.Base, b.Base) })
	return m
}

// regionOf returns nil for memory that cannot lead to the heap.
func (m *memory) regionOf(address uint64) *Region {
	if a := m.arenas[address/arenaSize]; a != nil {
		if r := a.spans[address%arenaSize/pageSize]; r != nil && r.contains(address) {
			return r
		}
	}
	i, _ := slices.BinarySearchFunc(m.others, address, func(r *Region, a uint64) int {
		return cmp.Compare(r.Base+r.Size-1, a)
	})
	if i == len(m.others) || !m.others[i].contains(address) {
		return nil
	}
	return m.others[i]
}

func (m *memory) isCovered(address uint64) bool { return m.arenas[address/arenaSize].covers(address) }

func (a *arena) covers(address uint64) bool {
	return a != nil && a.covered[address%arenaSize/word/64]&(1<<(address/word%64)) != 0
}

// cover takes an address in the heap.
func (m *memory) cover(address uint64) {
	m.arenas[address/arenaSize].covered[address%arenaSize/word/64] |= 1 << (address / word % 64)
}

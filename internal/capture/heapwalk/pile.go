package heapwalk

import "github.com/goscope/goscope/internal/capture/debuginfo"

// job is some values in a row whose pointers are to be followed, or without a type the object around an address.
type job struct {
	address     uint64
	t           *debuginfo.Type
	count       uint32
	holdsObject bool
}

// size is just the first word if there is no type.
func (j job) size() uint64 {
	if j.t == nil {
		return word
	}
	return uint64(j.count) * j.t.Size
}

// pile is the jobs of one path. It is in chunks, since growing one slice of millions would need it twice.
type pile struct {
	node    *node
	untyped bool
	queued  bool
	top     []job
	full    [][]job
}

func (p *pile) push(j job) {
	const chunk = 1 << 14
	if len(p.top) >= chunk && len(p.top) == cap(p.top) {
		p.full, p.top = append(p.full, p.top), make([]job, 0, chunk)
	}
	p.top = append(p.top, j)
}

// batchBytes is about how much memory the jobs that are taken at once have.
const batchBytes = 8 << 10

// pop moves the last jobs into a buffer.
func (p *pile) pop(buffer []job) []job {
	if last := len(p.full) - 1; len(p.top) == 0 && last >= 0 {
		p.top, p.full[last], p.full = p.full[last], nil, p.full[:last]
	}
	if len(p.top) == 0 {
		p.top = nil
	}
	left := len(p.top)
	for size := uint64(0); left > 0 && size < batchBytes; left-- {
		size += p.top[left-1].size()
	}
	buffer, p.top = append(buffer[:0], p.top[left:]...), p.top[:left]
	return buffer
}

// piles is a container/heap. Work with types comes first, since it finds better names, and then the shortest path.
type piles []*pile

func (h piles) Less(i, j int) bool {
	a, b := h[i], h[j]
	switch {
	case a.untyped != b.untyped:
		return b.untyped
	case a.node.depth != b.node.depth:
		return a.node.depth < b.node.depth
	}
	return a.node.number < b.node.number
}

func (h piles) Len() int      { return len(h) }
func (h piles) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *piles) Push(p any)   { *h = append(*h, p.(*pile)) }

func (h *piles) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

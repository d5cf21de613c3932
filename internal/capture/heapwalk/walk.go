package heapwalk

import (
	"container/heap"

	"github.com/goscope/goscope/internal/capture/debuginfo"
)

// walker follows each pointer once, and counts each object for the path that reaches it first.
type walker struct {
	*Image
	memory
	tree
	aliases
	info    *debuginfo.Program
	waiting piles
	warmer  warmer

	samples map[uint64]*Sample // by object
	// short are the large arrays that were first reached by a slice of little of them.
	short map[uint64]*array
}

type value struct {
	address uint64
	t       *debuginfo.Type
}

type array struct {
	holder     *node
	size, used uint64
}

// An array is kept by short slices if it has shortFrom bytes, of which they use under one in shortShare.
const shortFrom, shortShare = 1 << 10, 4

// unknownLength is more than any object has.
const unknownLength = 1<<32 - 1

// drain does all work that is waiting.
func (w *walker) drain() {
	var jobs []job
	for len(w.waiting) > 0 {
		p := heap.Pop(&w.waiting).(*pile)
		for jobs = p.pop(jobs); len(jobs) > 0; jobs = p.pop(jobs) {
			w.warmer.warm(&w.memory, jobs)
			for _, j := range jobs {
				w.scan(j, p.node)
			}
		}
		p.queued = false
	}
}

func (w *walker) queue(p *pile, j job) {
	p.push(j)
	if !p.queued {
		p.queued = true
		heap.Push(&w.waiting, p)
	}
}

func (w *walker) scan(j job, n *node) {
	r := w.regionOf(j.address)
	if j.t == nil {
		w.scanUntyped(r, r.objectAt(j.address), n)
		return
	}
	w.visitEach(r, j.address, j.t, uint64(j.count), n)
	// A pointer to a part keeps the whole alive.
	if j.holdsObject && r.hasPointers(r.objectAt(j.address)) {
		w.queue(&n.untyped, job{address: j.address})
	}
}

// scanUntyped follows what is left of an object, by whatever types the runtime itself has noted in it.
func (w *walker) scanUntyped(r *Region, object extent, n *node) {
	if t := w.info.TypeAt(r.typeOf(object)); t != nil && t.Size > 0 {
		w.visitEach(r, object.start, t, object.size()/t.Size, n)
	} else if t := w.info.ClosureAt(r.word(object.start)); t != nil && t.Size <= object.size() {
		w.visit(r, object.start, t, n)
	}
	for at := r.nextPointer(object.start, object.end); at < object.end; at = r.nextPointer(at+word, object.end) {
		if at > object.start {
			w.visitInterface(r, at-word, n)
		} else {
			w.followUntyped(r.take(at), n)
		}
	}
}

func (w *walker) visitEach(r *Region, start uint64, t *debuginfo.Type, count uint64, n *node) {
	end := start + count*t.Size
	for at := r.nextPointer(start, end); at < end; at = r.nextPointer(at+t.Size, end) {
		at -= (at - start) % t.Size
		w.visit(r, at, t, n)
	}
}

// visit follows the pointers in one value.
func (w *walker) visit(r *Region, at uint64, t *debuginfo.Type, n *node) {
	switch t.Kind {
	case debuginfo.Struct:
		n = n.folded(t)
		for _, f := range t.Fields {
			if r.hasPointers(extent{at + f.Offset, at + f.Offset + f.Type.Size}) {
				w.visit(r, at+f.Offset, f.Type, w.enter(n, f.Name, f.Type, t))
			}
		}
	case debuginfo.Array:
		w.visitEach(r, at, t.Elem, t.Size/max(t.Elem.Size, 1), n)
	case debuginfo.Interface:
		w.visitInterface(r, at, n)
	case debuginfo.Func:
		w.followClosure(r.take(at), n)
	case debuginfo.Unsafe:
		w.followUntyped(r.take(at), n)
	case debuginfo.Slice:
		w.followSlice(r.take(at), t.Elem, min(r.word(at+word), unknownLength), n)
	case debuginfo.Pointer, debuginfo.Buffer, debuginfo.Directory:
		elem, count := pointee(r, at, t)
		w.follow(r.take(at), elem, count, n)
	}
}

// pointee says what the pointer at an address points to, and at most how many.
func pointee(r *Region, at uint64, t *debuginfo.Type) (*debuginfo.Type, uint64) {
	switch {
	case t.Kind == debuginfo.Pointer:
		return t.Elem, 1
	case t.Kind == debuginfo.Directory && r.word(at+word) == 0:
		return t.Group(), 1
	}
	return t.Elem, unknownLength
}

func (w *walker) visitInterface(r *Region, at uint64, n *node) {
	address := r.word(at)
	if inItab, ok := w.Itabs[address]; ok {
		address = inItab
	}
	switch t := w.info.TypeAt(address); {
	case t == nil:
		w.followUntyped(r.take(at+word), n)
	case t.Size == word && leafAt(t, 0) != nil: // a lone pointer is its own value
		w.visit(r, at+word, t, n)
	default:
		w.follow(r.take(at+word), t, 1, n)
	}
}

func (w *walker) followClosure(target uint64, n *node) {
	r := w.regionOf(target)
	if r == nil {
		return
	}
	if t := w.info.ClosureAt(r.word(target)); t != nil {
		w.follow(target, t, 1, w.declarer(t, n))
	} else {
		w.followUntyped(target, n)
	}
}

func (w *walker) followUntyped(target uint64, n *node) {
	r := w.regionOf(target)
	if r == nil {
		return
	}
	isNew := !r.inHeap() || w.count(r, target, r.ObjectSize, n)
	if isNew && r.hasPointers(r.objectAt(target)) {
		w.queue(&n.untyped, job{address: target})
	}
}

func (w *walker) followSlice(target uint64, elem *debuginfo.Type, length uint64, n *node) {
	w.reach(value{target, elem}, length, length*elem.Size, n)
}

func (w *walker) follow(target uint64, elem *debuginfo.Type, count uint64, n *node) {
	w.reach(value{target, elem}, count, 1<<62, n)
}

// reach takes up some values in a row, by a pointer that has a use for so many bytes of their object.
func (w *walker) reach(first value, count, used uint64, n *node) {
	if w.isCovered(first.address) {
		return
	}
	r := w.regionOf(first.address)
	if r == nil {
		return
	}
	n = w.aliased(first, n).folded(first.t)
	isNew := r.inHeap() && w.count(r, first.address, used, n)
	object := r.objectAt(first.address)
	if r.inHeap() || count == unknownLength {
		count = min(count, (object.end-first.address)/max(first.t.Size, 1))
	}
	values := extent{first.address, first.address + count*first.t.Size}
	if r.inHeap() && values.size() > object.size()/2 {
		w.cover(first.address)
	}
	if isNew && r.hasPointers(object) || r.hasPointers(values) {
		w.queue(&n.typed, job{address: first.address, t: first.t, count: uint32(count), holdsObject: isNew})
	}
}

// count gives an object of the heap to a holder, and reports whether it had none.
func (w *walker) count(r *Region, address, used uint64, n *node) bool {
	start := r.objectAt(address).start
	counted, bit := r.countedBit(address)
	if *counted&bit != 0 {
		if r.ObjectSize >= shortFrom && w.short[start] != nil {
			w.short[start].used += min(used, r.ObjectSize)
		}
		return false
	}
	*counted |= bit
	n.bytes += r.ObjectSize
	n.objects++
	if r.ObjectSize >= shortFrom && used < r.ObjectSize/shortShare {
		w.short[start] = &array{n, r.ObjectSize, used}
	}
	if r.sampled && w.samples[start] != nil {
		n.samples = append(n.samples, w.samples[start])
	}
	return true
}

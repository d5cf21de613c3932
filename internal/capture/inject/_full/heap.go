package runtime

import "unsafe"

// The recorder's memory is in no figure of the program's. What is large stays
// off the heap, and the allocator's statistics skip the rest.

// goscopeOwnMark is the parentGoid of a goroutine that works for the recorder.
const goscopeOwnMark = ^uint64(0)

func goscopeIsOwn() bool {
	gp := getg().m.curg
	return gp != nil && gp.parentGoid == goscopeOwnMark
}

// goscopeAllocatingMark stands in for goscopeOwnMark while goscopeMalloc is in the allocator.
const goscopeAllocatingMark = goscopeOwnMark - 1

// goscopeIsAllocating keeps the heap profiler away. Putting off its next sample
// would not: the program may change the rate at any moment, which forces one.
func goscopeIsAllocating() bool {
	gp := getg().m.curg
	return gp != nil && gp.parentGoid == goscopeAllocatingMark
}

// goscopeAsOwn runs start as the recorder's work, and makes the goroutines that it starts the recorder's.
func goscopeAsOwn(start func()) {
	me := getg()
	parent := me.parentGoid
	_, before := atomicAllG()
	me.parentGoid = goscopeOwnMark
	start()
	me.parentGoid = parent
	// They are started before any goroutine has ended, so they are at the end of the list.
	goscopeAdopt(before)
}

// goscopeAdopt makes the goroutines that this one has started the recorder's. It looks from an index on.
func goscopeAdopt(from uintptr) {
	first, count := atomicAllG()
	for i := from; i < count; i++ {
		if gp := atomicAllGIndex(first, i); gp.parentGoid == getg().goid {
			gp.parentGoid = goscopeOwnMark
		}
	}
}

// goscopeMalloc allocates an object that is neither counted nor sampled.
func goscopeMalloc(size uintptr, typ *_type, needzero bool) unsafe.Pointer {
	mp := acquirem() // no one may read the statistics, or flush the span, half-way
	cache := getMCache(mp)
	nextSample := cache.nextSample
	mp.curg.parentGoid = goscopeAllocatingMark
	object := mallocgc(max(size, maxTinySize), typ, needzero) // a tiny one would share its block
	mp.curg.parentGoid = goscopeOwnMark
	cache.nextSample = nextSample

	span := spanOfHeap(uintptr(object))
	if span != nil && span.spanclass.sizeclass() != 0 && !runtimeFreegcEnabled {
		span.allocCountBeforeCache++
		// A profile record without a bucket tells the sweeper whose object this is.
		systemstack(func() { setprofilebucket(object, nil) })
	}
	releasem(mp)
	return object
}

// goscopeFreeOwn keeps the sweeper from counting an object of goscopeMalloc, and reports whether it is one.
func goscopeFreeOwn(record *special, object unsafe.Pointer) bool {
	if record.kind != _KindSpecialProfile || (*specialprofile)(unsafe.Pointer(record)).b != nil {
		return false
	}
	span := spanOf(uintptr(object))
	span.allocCount--
	span.needzero = 1 // the sweeper sets this only for what it counts
	lock(&mheap_.speciallock)
	mheap_.specialprofilealloc.free(unsafe.Pointer(record))
	unlock(&mheap_.speciallock)
	return true
}

// goscopeTracerMemory is that of the tracer's two buffers, which every window uses again.
var goscopeTracerMemory struct {
	data [2][]uint64
	tags [2][]unsafe.Pointer
	next int
}

// goscopeNewTracerProfBuf stands in for newProfBuf in the tracer, which never uses the tags.
func goscopeNewTracerProfBuf(header, words, tags int) *profBuf {
	if !goscopeIsOwn() {
		return newProfBuf(header, words, tags)
	}
	m := &goscopeTracerMemory
	m.next = 1 - m.next
	if m.data[m.next] == nil {
		m.data[m.next], m.tags[m.next] = goscopeMake[uint64](words), goscopeMake[unsafe.Pointer](tags)
	}
	return goscopeNewProfBuf(header, m.data[m.next], m.tags[m.next])
}

// goscopeNewProfBuf needs both sizes to be powers of two.
func goscopeNewProfBuf(header int, data []uint64, tags []unsafe.Pointer) *profBuf {
	buffer := newProfBuf(header, 1, 1)
	buffer.data, buffer.tags = data, tags
	return buffer
}

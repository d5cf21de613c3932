package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// goscopeMapFrom is the size from which memory comes straight from the
// system. It can then be given back, and costs nothing until it is touched.
const goscopeMapFrom = 64 << 10

// goscopeMake returns zeroed memory that the garbage collector does not know of.
func goscopeMake[T any](count int) []T {
	size := uintptr(count) * unsafe.Sizeof(*new(T))
	if size < goscopeMapFrom {
		return unsafe.Slice((*T)(persistentalloc(size, 8, &memstats.other_sys)), count)
	}
	memory := sysAllocOS(size, "goscope")
	if memory == nil {
		throw("goscope: no memory left to record in")
	}
	return unsafe.Slice((*T)(memory), count)
}

func goscopeEnlarge[T any](old []T, count int) []T {
	larger := goscopeMake[T](count)
	clear(larger) // so that its page faults come now, and not in some call's time
	if size := uintptr(copy(larger, old)) * unsafe.Sizeof(larger[0]); size >= goscopeMapFrom {
		sysFreeOS(unsafe.Pointer(&old[0]), size)
	}
	return larger
}

// goscopeGrowStack makes room for one more call.
func goscopeGrowStack(gp *g, function uint32) *goscopeCallStack {
	s := goscopeStackOf(gp)
	if s == nil {
		s = &goscopeMake[goscopeCallStack](1)[0]
		gp.valgrindStackID = uintptr(unsafe.Pointer(s))
	}
	if s.depth == len(s.frames) {
		s.frames = goscopeEnlarge(s.frames, max(2*s.depth, 4))
	}
	if word := int(function / 64); word >= len(s.open) {
		s.open = goscopeEnlarge(s.open, 2*word+1)
	}
	return s
}

func goscopeNewFunction(site *atomic.Uint32, address uintptr) uint32 {
	c := &goscopeCalls
	if int(c.lastFunction.Load()) >= len(c.functions)-len(c.processors) {
		return goscopeOtherFunctions
	}
	id := c.lastFunction.Add(1)
	c.functions[id] = address
	site.CompareAndSwap(0, id) // the loser's id has no calls
	return site.Load()
}

func goscopeNewProcessor(slot **goscopeCallProcessor) {
	p := &goscopeMake[goscopeCallProcessor](1)[0]
	p.functions = goscopeMake[goscopeFunctionSums](len(goscopeCalls.functions))
	publicationBarrier()
	*slot = p
}

func (f *goscopeFunctionSums) addOctave(octave int) {
	if f.durations == nil {
		f.durations = &goscopeMake[[goscopeOctaves]*[32]int64](1)[0]
	}
	f.durations[octave] = &goscopeMake[[32]int64](1)[0]
}

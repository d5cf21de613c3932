package runtime

import (
	"internal/abi"
	"internal/byteorder"
	"internal/goarch"
	"unsafe"
)

// The image of the heap, which package rawprofile describes and reads. Of the heap and the
// globals it has only the pointers and the words beside them, which hold lengths and types.

const goscopeWord = goarch.PtrSize

// goscopeRegion is the memory that is being sent.
var goscopeRegion struct {
	sent  uintptr // the end of the last word
	after uintptr // the word after the last pointer, which has yet to be sent, or 0
}

// goscopePutImage runs while the world is stopped, between GC cycles.
func goscopePutImage() {
	module := &firstmoduledata
	goscopePutAddresses(uintptr(unsafe.Pointer(module)), module.types)
	goscopePut(gcController.heapMarked)
	goscopePut(uint64(MemProfileRate))
	for sweepone() != ^uintptr(0) { // the pointers of dead objects lead anywhere
	}
	goscopePutGlobals(module.data, module.edata, module.gcdatamask)
	goscopePutGlobals(module.bss, module.ebss, module.gcbssmask)
	for i := 0; i < len(mheap_.allspans); i++ { // the list moves if this goroutine's allocations lengthen it
		if span := mheap_.allspans[i]; span.state.get() == mSpanInUse && !span.isUserArenaChunk {
			goscopePutSpan(span)
			goscopePutSpecials(span)
		}
	}
	iterate_itabs(func(tab *itab) {
		goscopePutByte(goscopeItabRecord)
		goscopePutAddresses(uintptr(unsafe.Pointer(tab)), uintptr(unsafe.Pointer(tab.Type)))
	})
	iterate_finq(func(fn *funcval, object unsafe.Pointer, _ uintptr, _ *_type, _ *ptrtype) {
		goscopePutRoots(goscopeFinalizerRecord, unsafe.Pointer(fn), object)
	})
	for mp := allm; mp != nil; mp = mp.alllink {
		goscopePutRoots(goscopeSchedulerRecord, unsafe.Pointer(mp))
	}
	for _, pp := range allp {
		goscopePutRoots(goscopeSchedulerRecord, unsafe.Pointer(pp))
	}
	forEachGRace(goscopePutGoroutine)
}

func goscopePutAddresses(addresses ...uintptr) {
	for _, address := range addresses {
		goscopePut(uint64(address))
	}
}

func goscopePutRoots(record byte, pointers ...unsafe.Pointer) {
	for _, pointer := range pointers {
		goscopePutByte(record)
		goscopePut(uint64(uintptr(pointer)))
	}
}

func goscopeBeginRegion(base, end, objectSize, header, objectType uintptr) {
	goscopePutByte(goscopeRegionRecord)
	goscopePutAddresses(base, end-base, objectSize, header, objectType)
	goscopeRegion.sent = base
}

func goscopeLoad(address uintptr) uintptr { return *(*uintptr)(unsafe.Pointer(address)) }

// goscopePutWord leaves out what is 0, and what is too large for an address or a length.
func goscopePutWord(at uintptr, isPointer uint64) {
	const bits = 48
	value := uint64(goscopeLoad(at))
	if at < goscopeRegion.sent || value == 0 || value>>bits != 0 {
		return
	}
	goscopePut(uint64((at-goscopeRegion.sent)/goscopeWord+1)<<1 | isPointer)
	goscopeRegion.sent = at + goscopeWord
	if goscopeStream.used > len(goscopeStreamBuffer)-goscopeWord {
		goscopeFlushStream()
	}
	byteorder.LEPutUint64(goscopeStreamBuffer[goscopeStream.used:], value)
	goscopeStream.used += bits / 8
}

// goscopePutPointer sends one that can lead to the heap. Its object's first word may be a type, or a closure's code.
func goscopePutPointer(object, at uintptr) {
	target, module := goscopeLoad(at), &firstmoduledata
	if target == 0 || module.text <= target && target < module.data { // code and constants
		return
	}
	if at > object {
		goscopePutWord(object, 0)
		goscopePutAfter(at)
		goscopePutWord(at-goscopeWord, 0)
	}
	goscopePutWord(at, 1)
	goscopeRegion.after = at + goscopeWord
}

func goscopePutAfter(limit uintptr) {
	if after := goscopeRegion.after; after != 0 && after < limit {
		goscopePutWord(after, 0)
	}
	goscopeRegion.after = 0
}

func goscopePutGlobals(base, end uintptr, pointers bitvector) {
	goscopeBeginRegion(base, end, 0, 0, 0)
	for i := range uintptr(pointers.n) {
		if pointers.ptrbit(i) != 0 {
			goscopePutPointer(base, base+i*goscopeWord)
		}
	}
	goscopePutAfter(end)
	goscopePut(0)
}

func goscopePutSpan(span *mspan) {
	size, count, hasPointers := span.elemsize, uintptr(span.nelems), !span.spanclass.noscan()
	var header, objectType uintptr
	if hasPointers && span.spanclass.sizeclass() == 0 {
		objectType = uintptr(unsafe.Pointer(span.largeType))
	} else if hasPointers && !heapBitsInSpan(size) {
		header = goscopeWord
	}
	goscopeBeginRegion(span.base(), span.base()+count*size, size, header, objectType)
	for i := uintptr(0); hasPointers && i < count; i++ {
		if span.isFree(i) {
			continue
		}
		object := span.base() + i*size
		pointers, at := span.typePointersOfUnchecked(object).next(object + size)
		for ; at != 0; pointers, at = pointers.next(object + size) {
			goscopePutPointer(object, at)
		}
		goscopePutAfter(object + size)
	}
	goscopePut(0)
}

func goscopePutSpecials(span *mspan) {
	for s := span.specials; s != nil; s = s.next {
		object := span.base() + uintptr(s.offset)
		switch s.kind {
		case _KindSpecialProfile:
			if b := (*specialprofile)(unsafe.Pointer(s)).b; b != nil {
				goscopePutSample("holders", b.stk(), nil, uint64(object), uint64(span.elemsize))
			}
		case _KindSpecialFinalizer:
			fn := (*specialfinalizer)(unsafe.Pointer(s)).fn
			goscopePutRoots(goscopeFinalizerRecord, unsafe.Pointer(fn), unsafe.Pointer(object))
		case _KindSpecialCleanup:
			cleanup := &(*specialCleanup)(unsafe.Pointer(s)).cleanup
			goscopePutRoots(goscopeFinalizerRecord, unsafe.Pointer(cleanup.fn), cleanup.arg)
		}
	}
}

func goscopePutGoroutine(gp *g) {
	goscopePutRoots(goscopeSchedulerRecord, unsafe.Pointer(gp))
	for waiter := gp.waiting; waiter != nil; waiter = waiter.waitlink {
		goscopePutRoots(goscopeSchedulerRecord, unsafe.Pointer(waiter))
	}
	status := readgstatus(gp) &^ _Gscan
	if status == _Gidle || status == _Gdead || status == _Gdeadextra || gp.parentGoid == goscopeOwnMark {
		return
	}
	var u unwinder
	u.init(gp, unwindSilentErrors)
	if !u.valid() {
		return
	}
	goscopeBeginRegion(u.frame.sp, gp.stack.hi, 0, 0, 0)
	for at := u.frame.sp; at < gp.stack.hi; at += goscopeWord {
		goscopePutWord(at, 0)
	}
	goscopePut(0)
	goscopePutByte(goscopeGoroutineRecord)
	goscopePut(gp.goid)

	deferred := gp._defer
	for interrupted := false; u.valid(); u.next() {
		frame := &u.frame
		goscopePutFrames(u.symPC() + 1)
		goscopePutByte(goscopeFrameRecord)
		goscopePutAddresses(u.symPC(), frame.fp)
		for ; deferred != nil && deferred.sp < frame.fp; deferred = deferred.link {
			if deferred.fn != nil {
				goscopePutAddresses(goscopeLoad(uintptr(unsafe.Pointer(&deferred.fn))))
			}
			if deferred.heap {
				goscopePutAddresses(uintptr(unsafe.Pointer(deferred)))
			}
		}
		goscopePut(0)
		savesRegisters := frame.fn.funcID == abi.FuncID_asyncPreempt || frame.fn.funcID == abi.FuncID_debugCallV2
		goscopePutSlots(frame, savesRegisters, interrupted)
		interrupted = savesRegisters
	}
}

// goscopePutSlots sends where a frame has live pointers, and then its objects, which live while they are pointed to.
func goscopePutSlots(frame *stkframe, savesRegisters, interrupted bool) {
	var (
		locals, args bitvector
		objects      []stackObjectRecord
	)
	if !savesRegisters {
		locals, args, objects = frame.getStackMap(false)
	}
	if savesRegisters || interrupted { // the compiler's maps only hold at calls
		goscopePutLikelySlots(frame.sp, frame.varp)
		goscopePutLikelySlots(frame.argp, frame.argp+frame.argBytes())
	} else {
		goscopePutMarkedSlots(frame.varp-uintptr(locals.n)*goscopeWord, locals)
		goscopePutMarkedSlots(frame.argp, args)
	}
	goscopePut(0)
	for i := range objects {
		object := &objects[i]
		at := frame.argp + uintptr(object.off)
		if object.off < 0 {
			at = frame.varp + uintptr(object.off)
		}
		if frame.varp != 0 && at >= frame.sp {
			size, mask := object.gcdata()
			goscopePutAddresses(at, uintptr(object.size))
			goscopePutMarkedSlots(at, bitvector{int32(size / goscopeWord), mask})
			goscopePut(0)
		}
	}
	goscopePut(0)
}

func goscopePutMarkedSlots(base uintptr, marks bitvector) {
	for i := range marks.n {
		if at := base + uintptr(i)*goscopeWord; marks.ptrbit(uintptr(i)) != 0 && goscopeLoad(at) != 0 {
			goscopePutAddresses(at)
		}
	}
}

func goscopePutLikelySlots(from, to uintptr) {
	for at := from; at < to; at += goscopeWord {
		target := goscopeLoad(at)
		span, heap := spanOf(target), spanOfHeap(target)
		if span != nil && span.state.get() == mSpanManual || heap != nil && !heap.isFree(heap.objIndex(target)) {
			goscopePutAddresses(at)
		}
	}
}

package runtime

import (
	"internal/goarch"
	"internal/runtime/atomic"
)

// goscopeHolders decides when the one snapshot of the heap is taken.
var goscopeHolders struct {
	done   atomic.Bool
	size   atomic.Uint64 // at which to take it, until the heap has passed that
	passed note
}

func goscopeWatchHeap() {
	h := &goscopeHolders
	h.done.Store(goscopeOrder.heapTo == 0 || goarch.PtrSize != 8 || goarch.BigEndian)
	if h.done.Load() || goscopeOrder.heapAt == 0 {
		return
	}
	h.size.Store(uint64(goscopeOrder.heapAt))
	go goscopeAwaitHeapSize()
}

func goscopeAwaitHeapSize() {
	notetsleepg(&goscopeHolders.passed, -1)
	goscopeLockStream()
	goscopeSnapshotOnce("size")
	goscopeUnlockStream()
}

// goscopeCheckHeapSize runs whenever the heap has grown by a span.
func goscopeCheckHeapSize() {
	h := &goscopeHolders
	if size := h.size.Load(); size != 0 && gcController.heapLive.Load() >= size && h.size.CompareAndSwap(size, 0) {
		notewakeup(&h.passed)
	}
}

// goscopeTakeSignals stands in for atomic.Xchg where package os/signal gets its signals. A server that is
// told to stop lets go of its memory, so the snapshot comes first.
func goscopeTakeSignals(pending *uint32, none uint32) uint32 {
	const sigterm = 15
	signals := atomic.Xchg(pending, none)
	stops := pending == &sig.mask[0] && signals&(1<<_SIGINT|1<<sigterm) != 0
	if stops && goscopeOrder.claimed && goscopeWantsSnapshot() {
		goscopeAsOwn(goscopeSnapshotAtSignal)
	}
	return signals
}

func goscopeSnapshotAtSignal() {
	goscopeLockStream()
	goscopeSnapshotOnce("signal")
	goscopeUnlockStream()
}

func goscopeWantsSnapshot() bool {
	heap := int64(gcController.heapLive.Load())
	return goscopeStream.heard && !goscopeHolders.done.Load() &&
		goscopeOrder.heapFrom <= heap && heap <= goscopeOrder.heapTo
}

// goscopeSnapshotOnce needs the stream.
func goscopeSnapshotOnce(cause string) {
	if !goscopeSampled && goscopeWantsSnapshot() {
		goscopeHolders.done.Store(true)
		goscopeSnapshot(cause)
	}
}

// goscopeSnapshot stops the program, and sends an image of its heap. It needs the stream.
func goscopeSnapshot(cause string) {
	goscopeLog("paused", 0, "")
	world := stopTheWorldGC(stwWriteHeapDump)
	// A window is over by now, and a deployed program's own metrics must show its pause.
	hides, began := !goscopeOrder.isWindow, nanotime()
	if hides {
		goscopeBeginPause()
	}
	goscopePutByte(goscopeImageRecord)
	goscopePutText(cause)
	goscopePutTime()
	goscopePutText(goscopeProcessStat())
	goscopePutImage()
	goscopeFlushStream()
	goscopePutByte(goscopeImageEndRecord)
	goscopePutText(goscopeProcessStat())
	if hides {
		goscopeEndPause(&world)
		goscopePut(uint64(goscopePause.length.Load()))
	} else {
		goscopePut(uint64(nanotime() - began))
	}
	startTheWorldGC(world)
	goscopeFlushStream()
	goscopeLog("resumed", 0, "")
}

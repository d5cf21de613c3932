package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// goscopeWindow is a recording of a program that was running before, and goes on after.
var goscopeWindow struct {
	// enough says that goscope wants the window to end, and abandoned that it no longer reads.
	enough, abandoned atomic.Bool
	// tracerFree is a semaphore, which the recorder and the program take to start or stop the tracer.
	tracerFree uint32
}

const (
	goscopeWindowPoll = 20e6
	// goscopeStallLimit keeps a goscope that is stopped from filling the program's memory, or prolonging its pause.
	goscopeStallLimit = 5e9
)

func goscopeRecordWindow() {
	r, w, o := &goscopeRec, &goscopeWindow, &goscopeOrder
	w.enough.Store(false)
	w.abandoned.Store(false)
	blockRate, mutexFraction := goscopeBorrowRates()
	goscopeStartSampler(o.wants&goscopeWantStream != 0, true)

	goscopeTakeTracer()
	if o.wants&goscopeWantTrace != 0 && (traceEnabled() || traceShuttingDown()) {
		goscopeLog("tracer-taken", 0, "")
	} else if o.wants&goscopeWantTrace != 0 {
		r.tracing.Store(true)
		StartTrace()
	}
	goscopeBegin()
	goscopeAdopt(0)
	goscopeReleaseTracer()

	goscopeAwaitWindowsEnd()
	goscopeTakeTracer()
	goscopeStopTracer()
	goscopeReleaseTracer()
	goscopeSetSampling(false)
	goscopeLockStream()
	goscopeStream.heard = goscopeStream.heard && !w.abandoned.Load()
	goscopeUnlockStream()
	goscopeSendLast(r.cause)

	atomic.Cas64(&blockprofilerate, blockRate, 0)
	atomic.Cas64(&mutexprofilerate, mutexFraction, 0)
	goscopeLog("finished", 0, "")
	r.giveUp.stop()
	goscopeMarkFinished()
	if sig := goscopeExit.signal.Load(); sig != 0 {
		dieFromSignal(sig)
	}
	r.on.Store(false)
}

// goscopeBorrowRates turns on the profilers that the program has off, and returns the rates that it set.
func goscopeBorrowRates() (blockRate, mutexFraction uint64) {
	o := &goscopeOrder
	o.memBytes = min(o.memBytes, int64(MemProfileRate)) // another rate would misjudge the earlier samples
	if o.blockNanos > 0 && atomic.Load64(&blockprofilerate) == 0 {
		SetBlockProfileRate(int(o.blockNanos))
		blockRate = atomic.Load64(&blockprofilerate)
		goscopeLog("block-rate", o.blockNanos, "")
	}
	if o.mutexFraction > 0 {
		if atomic.Cas64(&mutexprofilerate, 0, uint64(o.mutexFraction)) {
			mutexFraction = uint64(o.mutexFraction)
		}
		goscopeLog("mutex-rate", int64(atomic.Load64(&mutexprofilerate)), "")
	}
	return blockRate, mutexFraction
}

// goscopeAwaitWindowsEnd leaves the cause in goscopeRec. Only a program that is ending is frozen.
func goscopeAwaitWindowsEnd() {
	r, w := &goscopeRec, &goscopeWindow
	var never note
	for start := nanotime(); r.finishing.Load() == 0; notetsleepg(&never, goscopeWindowPoll) {
		goscopeReadBell()
		isOver := w.enough.Load() || w.abandoned.Load() ||
			goscopeOrder.duration > 0 && nanotime()-start >= goscopeOrder.duration
		switch {
		case goscopeExit.signal.Load() != 0:
			go goscopeBeforeExit("signal")
			<-r.lastWanted
			return
		case isOver && r.finishing.CompareAndSwap(0, 1):
			r.cause = "duration"
			goscopeLog("ending", 0, r.cause)
			return
		case r.closed.Load():
			goscopeTakeTracer()
			goscopeStopTracer()
			goscopeReleaseTracer()
		}
	}
	<-r.lastWanted
}

func goscopeReadBell() {
	var ring byte
	switch n := read(goscopeSleeper.bell.descriptor(), noescape(unsafe.Pointer(&ring)), 1); {
	case n > 0:
		goscopeWindow.enough.Store(true)
	case n != -_EAGAIN && n != -_EINTR:
		goscopeWindow.abandoned.Store(true)
	}
}

// goscopeAwaitsReader pauses a writer whose pipe has been full since some time, and reports whether to try again.
func goscopeAwaitsReader(since int64) bool {
	const pause = 200e3
	var never note
	goscopeReadBell()
	if nanotime()-since > goscopeStallLimit {
		goscopeWindow.abandoned.Store(true)
	}
	if getg().m.preemptoff != "" { // the world is stopped
		usleep(pause / 1e3)
	} else {
		notetsleepg(&never, pause)
	}
	return !goscopeWindow.abandoned.Load()
}

func goscopeTakeTracer()    { semacquire(&goscopeWindow.tracerFree) }
func goscopeReleaseTracer() { semrelease(&goscopeWindow.tracerFree) }

// goscopeStopTracer needs the tracer to be taken.
func goscopeStopTracer() {
	if r := &goscopeRec; r.tracing.Load() {
		traceAdvance(true)
		<-r.drained
		goscopeClose("flushed", "")
		r.tracing.Store(false)
	}
}

// goscopeYieldTracer ends a window's trace for one that the program starts. It reports whether it took the tracer.
func goscopeYieldTracer() bool {
	if !goscopeOrder.isWindow || goscopeIsOwn() {
		return false
	}
	goscopeTakeTracer()
	if goscopeRec.tracing.Load() {
		goscopeLog("yielded", 0, "")
		goscopeStopTracer()
	}
	return true
}

package runtime

import "internal/runtime/atomic"

// goscopeFreeze holds the program's goroutines back while the recording ends. That
// keeps them from starving the flush, and from doing what they would not have lived to do.
var goscopeFreeze struct {
	on, began atomic.Bool
	writers   atomic.Int32 // the recorder's goroutines that are in a system call
	check     timer

	// Only goscopeCheckFreeze uses these.
	stalled  int
	scanWork int64
}

const (
	goscopeFreezeCheck = 10e6
	// goscopeExitLimit ends the freeze after the recording, in case an exit hook
	// or a panic's Error method needs another goroutine.
	goscopeExitLimit = 100e6
)

func goscopeSetFrozen(frozen bool) {
	goscopeFreeze.on.Store(frozen)
	schedEnableUser(!frozen)
	if frozen {
		preemptall()
	}
}

// goscopeIsExempt reports whether one of the program's goroutines runs in spite of the freeze.
func goscopeIsExempt(gp *g) bool {
	return goscopeFreeze.on.Load() && (gp.goid == goscopeExit.goroutine.Load() || gp.goid == goscopeGuest.reader.Load())
}

// goscopeCheckFreeze lets the program run until the next check if the flush is
// stuck, as it is when a frozen goroutine was about to start a GC cycle.
func goscopeCheckFreeze(any, uintptr, int64) {
	f := &goscopeFreeze
	if goscopeRec.finished.Load() != 0 {
		goscopeSetFrozen(goscopeExit.signal.Load() != 0)
		return
	}
	scanWork := gcController.heapScanWork.Load() + gcController.stackScanWork.Load()
	idle := sched.npidle.Load() == gomaxprocs-1 && sched.runq.empty() && runqempty(getg().m.p.ptr())
	f.stalled++
	if !idle || f.writers.Load() > 0 || scanWork != f.scanWork {
		f.stalled = 0
	}
	f.scanWork = scanWork
	if frozen := f.stalled < 3; frozen != f.on.Load() {
		goscopeSetFrozen(frozen)
	}
	f.check.reset(nanotime()+goscopeFreezeCheck, 0)
}

// goscopeEndFreeze runs once the recording is finished.
func goscopeEndFreeze(cause string) {
	if !goscopeFreeze.began.Load() { // the program goes on serving while a window ends
		return
	}
	if cause == "duration" && goscopeExit.signal.Load() == 0 {
		goscopeSetFrozen(false)
	}
	goscopeFreeze.check.reset(nanotime()+goscopeExitLimit, 0)
}

package runtime

import "unsafe"

// goscopeWatchProgram ends the recording when its time is up, and reports the
// deadlocks that the tracer's timers hide from checkdead.
func goscopeWatchProgram() {
	const (
		interval     = 250e6
		checksToFail = 4
	)
	deadline := int64(maxWhen)
	if now := nanotime(); goscopeOrder.duration > 0 && goscopeOrder.duration < maxWhen-now {
		deadline = now + goscopeOrder.duration
	}
	sleeper := newWakeableSleep()
	for stuck := 0; ; {
		sleeper.sleep(max(1, min(interval, deadline-nanotime())))
		if nanotime() >= deadline {
			goscopeFinish("duration")
			return
		}
		if goscopeDeadlock() == "" {
			stuck = 0
			continue
		}
		stuck++
		if stuck == checksToFail {
			goscopeConfirmDeadlock()
			stuck = 0
		}
	}
}

// goscopeConfirmDeadlock looks again with the world stopped, which a program
// that is merely idle never pays for.
func goscopeConfirmDeadlock() {
	stw := stopTheWorld(stwAllGoroutinesStack)
	message := goscopeDeadlock()
	startTheWorld(stw)
	if message == "" {
		return
	}
	goscopeBeforeExit("deadlock")
	goscopeDeadlockMessage = message
	// Failing from the scheduler's stack keeps this goroutine out of the dump.
	gopark(func(*g, unsafe.Pointer) bool {
		fatal(goscopeDeadlockMessage)
		return true
	}, nil, waitReasonPanicWait, traceBlockForever, 1)
}

var goscopeDeadlockMessage string

// goscopeDeadlock returns the error that Go would fail with now, if any.
func goscopeDeadlock() string {
	// C code can call back at any time, and a program that traces itself hangs anyway.
	if iscgo || goscopeGuest.started.Load() || netpollAnyWaiters() || goscopeHasTimers() {
		return ""
	}
	anyAsleep := false
	first, count := atomicAllG()
	for i := range count {
		gp := atomicAllGIndex(first, i)
		status := readgstatus(gp) &^ _Gscan
		asleep := status == _Gwaiting && goscopeWaitsForGoroutine(gp.waitreason)
		// isSystemGoroutine is slow, so it is asked only when the answer matters.
		if status == _Gdead || asleep && anyAsleep || isSystemGoroutine(gp, false) {
			continue
		}
		if !asleep {
			return ""
		}
		anyAsleep = true
	}
	if !anyAsleep {
		return "no goroutines (main called runtime.Goexit) - deadlock!"
	}
	return "all goroutines are asleep - deadlock!"
}

func goscopeWaitsForGoroutine(reason waitReason) bool {
	switch reason {
	case waitReasonChanReceive, waitReasonChanReceiveNilChan, waitReasonChanSend, waitReasonChanSendNilChan,
		waitReasonSelect, waitReasonSelectNoCases, waitReasonSemacquire, waitReasonCoroutine,
		waitReasonSyncCondWait, waitReasonSyncWaitGroupWait:
		return true
	}
	return reason.isMutexWait() || reason.isIdleInSynctest() && reason != waitReasonSleep
}

// goscopeHasTimers reports whether a timer of the program's own is pending.
func goscopeHasTimers() bool {
	found := false
	mp := acquirem() // keeps allp from changing
	for _, pp := range allp {
		pp.timers.lock()
		for _, entry := range pp.timers.heap {
			t := entry.timer
			t.lock()
			_, tracers := t.arg.(*wakeableSleep)
			found = found || !tracers && t != scavenger.timer && t.state&timerZombie == 0
			t.unlock()
			if found {
				break
			}
		}
		pp.timers.unlock()
	}
	releasem(mp)
	return found
}

package runtime

import "internal/runtime/atomic"

var goscopeExit struct {
	goroutine atomic.Uint64 // the first to try to end the process

	signal     atomic.Uint32 // a fatal signal that waits for the flush
	signalTime atomic.Int64
	signalled  note
}

// Darwin's notes cannot be woken from a signal handler.
const goscopePollSignals = GOOS == "darwin"

// goscopeBeforeExit flushes the trace. The program may run on meanwhile, so this
// also sees to it that whatever would have ended the process first still does.
func goscopeBeforeExit(cause string) {
	me := getg().goid
	goscopeExit.goroutine.CompareAndSwap(0, me) // from here on, no window begins
	if !goscopeRec.on.Load() {
		return
	}
	goscopeFinish(cause)
	if sig := goscopeExit.signal.Load(); sig != 0 {
		dieFromSignal(sig)
	}
	if goscopeExit.goroutine.Load() != me {
		// Not for ever: a panic has yet to call Error methods, which may block.
		notetsleepg(new(note), 5e9)
	}
}

// goscopeBeforePanic stands in for traceEnabled at the end of an unrecovered
// panic, and reports whether there is a trace left to flush.
func goscopeBeforePanic() bool {
	goscopeBeforeExit("panic")
	return traceEnabled() && !goscopeRec.tracing.Load()
}

// goscopeBeforeSigpipe runs after a write to a closed standard output or error.
func goscopeBeforeSigpipe() {
	handled := atomic.Load(&sig.wanted[_SIGPIPE/32])&(1<<(_SIGPIPE%32)) != 0
	if !handled && !signal_ignored(_SIGPIPE) {
		goscopeBeforeExit("signal")
	}
}

// GoscopeBeforeOwnSignal runs before the program signals itself. To die by a signal after
// cleaning up, servers such as etcd first take Go's handler away, which then never sees it.
func GoscopeBeforeOwnSignal(sig uint32) {
	if int(sig) < len(sigtable) && sigtable[sig].flags&_SigKill != 0 && getsig(sig) == _SIG_DFL {
		goscopeBeforeExit("signal")
	}
}

// goscopeDieFromSignal stands in for dieFromSignal in the signal handler, which
// cannot flush. Only signals that the program neither handles nor ignores get here.
func goscopeDieFromSignal(sig uint32) {
	e := &goscopeExit
	if !goscopeRec.on.Load() || goscopeRec.finished.Load() != 0 {
		dieFromSignal(sig)
	}
	now := nanotime()
	if e.signalTime.CompareAndSwap(0, now) {
		e.signal.Store(sig)
		// A handler cannot take sched.lock, but the scheduler reads this without it too.
		goscopeFreeze.on.Store(true)
		sched.disable.user = true
		if !goscopePollSignals {
			notewakeup(&e.signalled)
		}
		if goscopeRec.finished.Load() != 0 { // a window may have ended without seeing the signal
			dieFromSignal(sig)
		}
	} else if now-e.signalTime.Load() > 1e9 {
		// The flush is slow or stuck, and the user insists.
		dieFromSignal(sig)
	}
}

func goscopeWatchSignals() {
	timeout := int64(-1)
	if goscopePollSignals {
		timeout = 20e6
	}
	for goscopeExit.signal.Load() == 0 {
		notetsleepg(&goscopeExit.signalled, timeout)
	}
	goscopeBeforeExit("signal")
}

// goscopeBeforeExec flushes without finishing, since exec can fail. The
// profiling timer would outlive exec and kill the next program with SIGPROF.
func goscopeBeforeExec() {
	if goscopeRec.on.Load() {
		goscopeSetSampling(false)
		goscopeSend(true, true)
		if goscopeRec.tracing.Load() {
			traceAdvance(false)
		}
		goscopeLog("exec", goscopeRec.wholeBytes.Load(), "")
	}
}

func goscopeAfterFailedExec() {
	if goscopeRec.on.Load() {
		goscopeLog("exec-failed", 0, "")
		goscopeSetSampling(true)
	}
}

package runtime

// A goroutine's time off the CPU is counted where the tracer writes its
// events, so calls and the execution trace tell of the same waits.

type goscopeWaitKind uint8

const (
	goscopeRunning goscopeWaitKind = iota
	goscopeRunnable
	goscopeInSyscall
	goscopeBlocked
)

type goscopeWaits struct{ sched, syscall, blocked int64 }

// goscopeNowIs notes a goroutine's new state.
func goscopeNowIs(gp *g, state goscopeWaitKind) {
	if goscopeCalls.on && gp != nil {
		if s := goscopeStackOf(gp); s != nil && s.depth > 0 {
			s.change(state, goscopeTicks())
		}
	}
}

func (s *goscopeCallStack) change(state goscopeWaitKind, now int64) {
	elapsed := max(now-s.waitingSince, 0)
	switch s.waiting {
	case goscopeRunnable:
		s.waited.sched += elapsed
	case goscopeInSyscall:
		s.waited.syscall += elapsed
	case goscopeBlocked:
		s.waited.blocked += elapsed
	}
	s.waiting, s.waitingSince = state, now
}

func goscopeAfterSyscall(gp *g, lostProcessor bool) {
	if lostProcessor {
		goscopeNowIs(gp, goscopeRunnable)
	} else {
		goscopeNowIs(gp, goscopeRunning)
	}
}

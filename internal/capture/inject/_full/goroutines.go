package runtime

import "unsafe"

// goscopeEachGoroutine visits all goroutines. There may be so many that the
// program's would wait long for the processor, so it is offered to them often.
func goscopeEachGoroutine(visit func(*g)) {
	const turn = 200e3
	visited, since := 0, nanotime()
	forEachGRace(func(gp *g) {
		visit(gp)
		visited++
		if visited%32 != 0 || nanotime()-since < turn {
			return
		}
		// Behind a long queue the visit would wait for seconds, and spare those in it next to nothing.
		if goscopeQueueLength() > 2*gomaxprocs {
			return
		}
		left := nanotime()
		Gosched()
		// If the processors are all taken, a longer turn lets the visit end some day.
		now := nanotime()
		since = now + (now-left)/4
	})
}

// goscopeQueueLength is about how many goroutines would run before one that yields.
func goscopeQueueLength() int32 {
	mp := acquirem()
	pp := mp.p.ptr()
	length := sched.runq.size + int32(pp.runqtail-pp.runqhead)
	releasem(mp)
	return length
}

// goscopeStacks holds the stack that was read last and the one before. The stream's semaphore guards it.
var goscopeStacks [2][128]uintptr

// goscopePutGoroutines sends a profile of all goroutines, or of the leaked. Unlike
// Go's own it allocates nothing, and stops one goroutine at a time and never the world.
func goscopePutGoroutines(kind string, onlyLeaked bool) {
	var (
		last       []uintptr
		lastLabels unsafe.Pointer
		alike      uint64
	)
	flush := func() {
		if alike > 0 {
			goscopePutSample(kind, last, lastLabels, alike)
		}
	}
	goscopeEachGoroutine(func(gp *g) {
		status := readgstatus(gp) &^ _Gscan
		if status == _Gdead || onlyLeaked && status != _Gleaked || isSystemGoroutine(gp, false) {
			return
		}
		if goscopeOrder.cpuHz > 0 && !onlyLeaked {
			goscopePutCPUSamples() // their buffer may not last through the visit
		}
		stack, labels := goscopeReadStack(gp, goscopeStacks[0][:])
		if len(stack) == 0 {
			return
		}
		// Goroutines that were started together are usually neighbours, and wait in one place.
		if labels != lastLabels || !goscopeSameStack(stack, last) {
			flush()
			last = append(goscopeStacks[1][:0], stack...)
			lastLabels, alike = labels, 0
		}
		alike++
	})
	flush()
	goscopeEndProfile(kind, 1)
}

// goscopeReadStack returns no stack if the goroutine has ended.
func goscopeReadStack(gp *g, buffer []uintptr) (stack []uintptr, labels unsafe.Pointer) {
	me := getg()
	if gp == me {
		return buffer[:callers(0, buffer)], me.labels
	}
	systemstack(func() {
		// Two goroutines that suspend each other must both count as waiting.
		casGToWaitingForSuspendG(me, _Grunning, waitReasonTraceGoroutineStatus)
		suspension := suspendG(gp)
		if !suspension.dead {
			stack, labels = buffer[:gcallers(gp, 0, buffer)], gp.labels
		}
		resumeG(suspension)
		casgstatus(me, _Gwaiting, _Grunning)
	})
	return stack, labels
}

func goscopeSameStack(a, b []uintptr) bool {
	same := len(a) == len(b)
	for i := 0; same && i < len(a); i++ {
		same = a[i] == b[i]
	}
	return same
}

package runtime

import "internal/runtime/atomic"

// goscopePause is the time for which a snapshot stopped the program. Everything
// that is recorded goes by a clock that stands still meanwhile.
var goscopePause struct {
	on            atomic.Bool
	began, length atomic.Int64 // by nanotime

	beganTicks, ticks int64 // by cputicks
}

// goscopeNow stands in for nanotime in what is recorded.
//
//go:nosplit
func goscopeNow() int64 {
	now, length := nanotime(), goscopePause.length.Load()
	if length == 0 {
		return now
	}
	return max(min(now, goscopePause.began.Load()), now-length)
}

// goscopeWallTime is in nanoseconds since 1970.
func goscopeWallTime() int64 {
	sec, nsec, mono := time_now()
	wall := sec*1e9 + int64(nsec)
	if goscopePause.length.Load() == 0 {
		return wall
	}
	return wall - mono + goscopeNow()
}

// goscopeIsPausing reports whether this goroutine is stopping or starting the world for a snapshot.
func goscopeIsPausing() bool {
	return goscopeOrder.claimed && goscopeIsOwn() && getg().m.preemptoff == stwWriteHeapDump.String()
}

// goscopeBeginPause and goscopeEndPause run while the world is stopped.
func goscopeBeginPause() {
	p := &goscopePause
	p.on.Store(true)
	p.beganTicks = cputicks()
	p.began.Store(nanotime())
	p.length.Store(maxWhen)
}

// goscopeEndPause also keeps the pause out of the runtime's metrics.
func goscopeEndPause(world *worldStop) {
	p := &goscopePause
	length := nanotime() - p.began.Load()
	p.ticks = cputicks() - p.beganTicks
	p.length.Store(length)
	p.on.Store(false)

	world.startedStopping += length
	sched.procresizetime += length
	forEachGRace(func(gp *g) {
		if gp.trackingStamp != 0 && gp.trackingStamp < p.began.Load() {
			gp.trackingStamp += length
		}
	})
}

// goscopeWithoutPause shortens a wait of some ticks, which ends now, if the pause was part of it.
func goscopeWithoutPause(wait int64) int64 {
	if p := &goscopePause; p.ticks != 0 && wait > cputicks()-p.beganTicks {
		return wait - p.ticks
	}
	return wait
}

package runtime

// goscopeSampled is true once the last profiles have been sent. The stream's semaphore guards it.
var goscopeSampled bool

// goscopeSamplers counts those that have been started, so that the one of an earlier window knows to end.
var goscopeSamplers int

// goscopeStartSampler sends the first reading, and for a process that is not new the profiles to count from.
func goscopeStartSampler(heard, withProfiles bool) {
	goscopeLockStream()
	s := &goscopeStream
	s.heard, s.named, s.used = heard, map[uintptr]struct{}{}, 0
	goscopeSampled = false
	goscopeSamplers++
	goscopeInitCPUSamples()
	goscopeUnlockStream()
	goscopeStartCalls()
	goscopeSend(true, withProfiles)
	goscopeWatchHeap()
	go goscopeSample()
}

// goscopeSample slows down as the program ages, so a kill loses a small share
// of any run, and a long run stays small.
func goscopeSample() {
	const tick, second = 100e6, 1e9
	start, sleeper := nanotime(), newWakeableSleep()
	var lastReading, lastProfiles, profilesTook int64
	for me := goscopeSamplers; ; {
		sleeper.sleep(tick)
		if goscopeOrder.isWindow && (goscopeSampled || me != goscopeSamplers) {
			return
		}
		age := nanotime() - start
		period := goscopeOrder.period
		if period == 0 {
			// With very many goroutines, profiles would otherwise follow each other without a break.
			period = min(max(age/8, second, 10*profilesTook), 60*second)
		}
		reading, profiles := age-lastReading >= max(min(age/100, 10*second), age/2000), age-lastProfiles >= period
		if reading {
			lastReading = age
		}
		goscopeRecalibrate()
		goscopeSend(reading, profiles)
		if profiles {
			lastProfiles, profilesTook = age, nanotime()-start-age
		}
	}
}

func goscopeSend(reading, profiles bool) {
	goscopeLockStream()
	goscopeSendLocked(reading, profiles)
	goscopeUnlockStream()
}

func goscopeSendLocked(reading, profiles bool) {
	if goscopeSampled || !goscopeStream.heard {
		return
	}
	if reading && goscopeOrder.wants&goscopeWantMetrics != 0 {
		goscopePutMetrics()
	}
	goscopePutCalls(profiles)
	if profiles {
		goscopePutProfiles()
	} else if goscopeOrder.cpuHz > 0 {
		goscopePutCPUSamples()
	}
	goscopeFlushStream()
}

func goscopeSendLast(cause string) {
	goscopeLockStream()
	goscopeCloseCalls()
	goscopeSendLocked(true, true)
	goscopeRec.giveUp.stop() // a snapshot takes as long as the heap is large
	goscopeSnapshotOnce(cause)
	goscopeRec.giveUp.reset(nanotime()+goscopeFlushLimit, 0)
	// Looking for leaks would change the goroutine dump that follows a panic or a deadlock.
	dumps := cause == "panic" || cause == "deadlock"
	if goscopeOrder.wants&goscopeWantLeaks != 0 && goscopeCanFindLeaks() && goscopeStream.heard && !dumps {
		goscopeRec.dropFinalizers.Store(cause != "duration")
		goscopePutLeaks()
		goscopeFlushStream()
	}
	goscopeSampled = true
	goscopeUnlockStream()
}

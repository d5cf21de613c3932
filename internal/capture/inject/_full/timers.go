package runtime

// A timer starts the network poller, whose descriptors a program that has not
// used it may close. So the recorder's timers go without, until the program has one.

// goscopeInitPoller stands in for netpollGenericInit where a timer is added.
func (t *timer) goscopeInitPoller() {
	if _, own := t.arg.(*wakeableSleep); !own || !goscopeOrder.claimed {
		netpollGenericInit()
	}
}

// goscopeKeepTime does the poller's job of waking an idle scheduler when a timer is due.
func goscopeKeepTime() {
	const shortest, longest = 1e6, 50e6
	var never note
	for !netpollinited() {
		notetsleepg(&never, min(max(timeSleepUntil()-nanotime(), shortest), longest))
		wakep()
	}
}

// goscopeSleep stands in for timeSleep where the runtime measures its clock, as the recorder has it do at the start.
func goscopeSleep(nanoseconds int64) {
	if goscopeIsOwn() {
		usleep(uint32(nanoseconds / 1e3))
	} else {
		timeSleep(nanoseconds)
	}
}

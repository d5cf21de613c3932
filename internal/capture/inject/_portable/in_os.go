package os

// goscopeRecorderStopProcessTimer is set where threads have profiling timers of their own.
var goscopeRecorderStopProcessTimer func()

func init() {
	if goscopeRecorderStart(true) && goscopeRecorderStopProcessTimer != nil {
		goscopeRecorderStopProcessTimer()
	}
}

package runtime

// F_SETNOSIGPIPE and F_GETNOSIGPIPE mark an open file as the recorder's.
const goscopeSetMark, goscopeGetMark, goscopeMark = 73, 74, 1

const goscopeDupCloseOnExec = 67

// goscopeOpenMode is O_APPEND and O_CLOEXEC.
func goscopeOpenMode() int32 { return 0x8 | 0x1000000 }

func goscopeProcessStat() []byte { return nil }

// goscopeSetProcessTimer does nothing, since the process's timer is the only one.
func goscopeSetProcessTimer(int32) {}

// Without /proc, nothing can wake the recorder.
func goscopeFallAsleep()             {}
func goscopeAwaitsReader(int64) bool { return false }
func goscopeYieldTracer() bool       { return false }
func goscopeReleaseTracer()          {}

package runtime

// F_SETNOSIGPIPE and F_GETNOSIGPIPE mark an open file as the recorder's.
const goscopeSetMark, goscopeGetMark, goscopeMark = 73, 74, 1

// goscopeOpenMode is O_APPEND and O_CLOEXEC.
func goscopeOpenMode() int32 { return 0x8 | 0x1000000 }

func goscopeProcessStat() []byte { return nil }

// goscopeSetProcessTimer does nothing, since the process's timer is the only one.
func goscopeSetProcessTimer(int32) {}

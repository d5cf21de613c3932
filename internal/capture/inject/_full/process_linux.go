package runtime

import (
	"internal/goarch"
	"internal/runtime/syscall/linux"
)

// F_SETSIG and F_GETSIG mark an open file as the recorder's. Without O_ASYNC, the signal is never sent.
const goscopeSetMark, goscopeGetMark, goscopeMark = 10, 11, 61

const goscopeDupCloseOnExec = 1030

// goscopeOpenMode is O_APPEND and O_CLOEXEC.
func goscopeOpenMode() int32 {
	if goarch.ArchFamily == goarch.MIPS || goarch.ArchFamily == goarch.MIPS64 {
		return 0x8 | _O_CLOEXEC
	}
	return 0x400 | _O_CLOEXEC
}

var goscopeStat struct {
	file goscopeFile
	text [1 << 10]byte
}

// goscopeProcessStat returns /proc/self/stat, or nothing. In a run the first call comes
// before the program's code, so its descriptors are not disturbed.
func goscopeProcessStat() []byte {
	s := &goscopeStat
	if s.file.name == nil {
		s.file.open("/proc/self/stat", _O_RDONLY)
	}
	n, errno := linux.Pread(int(s.file.descriptor()), s.text[:], 0)
	if errno != 0 {
		return nil
	}
	return s.text[:n]
}

// goscopeSetProcessTimer runs the process's profiling timer only at the rate of the program's own
// profile. Its signal may go to a thread that sleeps in C, where a thread's timer fires only as it computes.
func goscopeSetProcessTimer(hz int32) {
	if hz > 0 {
		setProcessCPUProfiler(hz)
	} else if getg().m.profileTimerValid.Load() {
		setitimer(_ITIMER_PROF, &itimerval{}, nil)
	}
}

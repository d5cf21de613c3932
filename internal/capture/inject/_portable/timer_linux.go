package os

import (
	"syscall"
	"unsafe"
)

// The signal of the process's timer may go to a thread that sleeps in C, and interrupt it.
var _ = func() bool {
	goscopeRecorderStopProcessTimer = func() {
		const profilingTimer = 2
		var never [2]syscall.Timeval
		syscall.RawSyscall(syscall.SYS_SETITIMER, profilingTimer, uintptr(unsafe.Pointer(&never)), 0)
	}
	return true
}()

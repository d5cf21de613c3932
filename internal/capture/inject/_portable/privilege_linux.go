package main

import "syscall"

// A file's capabilities change no id, but they make the process one that cannot be dumped.
var _ = func() bool {
	goscopeRecorderIsPrivileged = func() bool {
		dumpable, _, _ := syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_GET_DUMPABLE, 0, 0)
		return dumpable != 1
	}
	return true
}()

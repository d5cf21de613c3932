package os

import "syscall"

// GoscopeCPUTime returns the process's, in nanoseconds. Package testing does not import syscall.
func GoscopeCPUTime() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for other arguments
	return usage.Utime.Nano() + usage.Stime.Nano()
}

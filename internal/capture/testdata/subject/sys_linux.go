package main

import (
	"syscall"
	"time"
	"unsafe"
)

func init() {
	scenes["signal-without-handler"] = func() {
		var byDefault [4]uint64
		syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(syscall.SIGTERM), uintptr(unsafe.Pointer(&byDefault)), 0, 8, 0, 0)
		mark("last")
		must(syscall.Kill(syscall.Getpid(), syscall.SIGTERM))
		time.Sleep(time.Minute)
	}
}

// raise returns only once the signal's handler has run.
func raise(sig syscall.Signal) { must(syscall.Tgkill(syscall.Getpid(), syscall.Gettid(), sig)) }

func dup2(from, to int) error { return syscall.Dup3(from, to, 0) }

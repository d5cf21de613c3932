package main

import (
	"syscall"
	"time"
)

func raise(sig syscall.Signal) {
	must(syscall.Kill(syscall.Getpid(), sig))
	time.Sleep(5 * time.Millisecond)
}

func dup2(from, to int) error { return syscall.Dup2(from, to) }

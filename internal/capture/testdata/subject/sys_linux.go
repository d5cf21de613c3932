package main

import "syscall"

// raise returns only once the signal's handler has run.
func raise(sig syscall.Signal) { must(syscall.Tgkill(syscall.Getpid(), syscall.Gettid(), sig)) }

func dup2(from, to int) error { return syscall.Dup3(from, to, 0) }

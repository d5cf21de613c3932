package main

import (
	"syscall"
	"time"
)

func cpuTime() time.Duration {
	var usage syscall.Rusage
	must(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano())
}

var sink int

// burn counts CPU time, so that it earns samples however busy the machine is.
// A sample that falls in the race detector's code has no Go stack, so burn keeps out of it.
//
//go:norace
func burn() {
	for end := cpuTime() + 200*time.Millisecond; cpuTime() < end; {
		for i := range 1_000_000 {
			sink += i
		}
	}
}

func burnBefore() { burn() }
func burnDuring() { burn() }
func burnAfter()  { burn() }

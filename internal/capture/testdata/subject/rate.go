package main

import (
	"runtime"
	"time"
)

func init() {
	scenes["rate"] = func() {
		for start := time.Now(); time.Since(start) < 350*time.Millisecond; {
			runtime.MemProfileRate++
		}
		runtime.MemProfileRate = 8192
	}
}

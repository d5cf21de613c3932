package main

import (
	"fmt"
	"runtime"
)

func init() {
	scenes["finalizers"] = func() {
		for range 1000 {
			runtime.SetFinalizer(new([64]byte), func(*[64]byte) { fmt.Println("finalized") })
		}
		go sleepForEver()
	}
}

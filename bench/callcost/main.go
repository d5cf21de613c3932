//go:build linux

// Callcost prints what a traced call and a runtime/trace region cost, on one
// goroutine and on all processors. It runs under 'goscope run -calls main -calls-func probed'.
package main

import (
	"context"
	"fmt"
	"log"
	"runtime"
	"runtime/trace"
	"slices"
	"sync"
	"syscall"
	"time"
)

//go:noinline
func plain() {}

func probed() {}

//go:noinline
func region() { defer trace.StartRegion(context.Background(), "region").End() }

// cpuTime is the whole process's, so it includes the goroutines that drain the buffers.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		log.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func nanosPerCall(f func(), goroutines, calls int) float64 {
	start := cpuTime()
	var all sync.WaitGroup
	for range goroutines {
		all.Go(func() {
			for range calls / goroutines {
				f()
			}
		})
	}
	all.Wait()
	return float64(cpuTime()-start) / float64(calls)
}

func main() {
	const rounds = 5
	for _, goroutines := range []int{1, runtime.GOMAXPROCS(0)} {
		var calls, regions []float64
		for range rounds {
			bare := nanosPerCall(plain, goroutines, 30e6)
			// Long enough for the recorder to drain at least once.
			calls = append(calls, nanosPerCall(probed, goroutines, 30e6*goroutines)-bare)
			regions = append(regions, nanosPerCall(region, goroutines, 1e6)-bare)
		}
		slices.Sort(calls)
		slices.Sort(regions)
		fmt.Println(goroutines, calls[rounds/2], regions[rounds/2])
	}
}

// Progress gives each upload a goroutine that ranges over a channel which is
// never closed. With -fixed the upload closes it.
package main

import (
	"flag"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

func newMeter[T any](report func(T)) chan<- T {
	updates := make(chan T, 4)
	go func() {
		for u := range updates {
			report(u)
		}
	}()
	return updates
}

var sent atomic.Int64

func upload(closeMeter bool) {
	meter := newMeter(func(n int64) { sent.Add(n) })
	if closeMeter {
		defer close(meter)
	}
	for range 3 {
		time.Sleep(2 * time.Millisecond)
		meter <- 4096
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "close each meter")
	flag.Parse()

	var wg sync.WaitGroup
	start := time.Now()
	for range 6 {
		wg.Go(func() {
			for range 160 {
				upload(*fixed)
			}
		})
	}
	wg.Wait()
	fmt.Printf("wall=%v goroutines=%v\n", time.Since(start).Round(time.Millisecond), runtime.NumGoroutine())
}

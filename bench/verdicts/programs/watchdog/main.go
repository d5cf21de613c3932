// Watchdog counts goroutines by dumping every stack, which pauses its workers.
// With -fixed it calls runtime.NumGoroutine.
package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"runtime"
	"sync"
	"time"
)

type watchdog struct {
	dump []byte
	peak int
}

func (w *watchdog) inspect() int {
	if w.dump == nil {
		return runtime.NumGoroutine()
	}
	return bytes.Count(w.dump[:runtime.Stack(w.dump, true)], []byte("\n\n")) + 1
}

func (w *watchdog) run(ctx context.Context) {
	for ctx.Err() == nil {
		w.peak = max(w.peak, w.inspect())
		time.Sleep(5 * time.Millisecond)
	}
}

// subscribe waits under the given number of layers of middleware.
func subscribe(ctx context.Context, layers int) {
	if layers > 0 {
		subscribe(ctx, layers-1)
		return
	}
	<-ctx.Done()
}

func simulate(seed int) byte {
	sum := [sha256.Size]byte{byte(seed)}
	for range 2000 {
		sum = sha256.Sum256(sum[:])
	}
	return sum[0]
}

func main() {
	fixed := flag.Bool("fixed", false, "count with runtime.NumGoroutine")
	flag.Parse()

	w := &watchdog{}
	if !*fixed {
		w.dump = make([]byte, 8<<20)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var background, wg sync.WaitGroup
	for range 1500 {
		background.Go(func() { subscribe(ctx, 30) })
	}
	start := time.Now()
	background.Go(func() { w.run(ctx) })
	workers := runtime.GOMAXPROCS(0)
	for range workers {
		wg.Go(func() {
			for step := range 480 / workers {
				simulate(step)
			}
		})
	}
	wg.Wait()
	cancel()
	background.Wait()
	fmt.Printf("wall=%v peak=%v\n", time.Since(start).Round(time.Millisecond), w.peak)
}

// Reindex answers quick queries while a crowd of indexers hogs every core.
// With -fixed a core's worth of indexers yield between small segments.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

type indexer struct {
	left   atomic.Int64
	polite bool
}

func indexSegment(seed int) byte {
	sum := [sha256.Size]byte{byte(seed)}
	for range 200 {
		sum = sha256.Sum256(sum[:])
	}
	return sum[0]
}

func (x *indexer) work() {
	for x.left.Add(-1) >= 0 {
		indexSegment(0)
		if x.polite {
			runtime.Gosched()
		}
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "run few indexers, which yield")
	flag.Parse()

	x := &indexer{polite: *fixed}
	x.left.Store(22_000)
	workers := 12 * runtime.GOMAXPROCS(0)
	if *fixed {
		workers = runtime.GOMAXPROCS(0)
	}
	var indexers, clients sync.WaitGroup
	var answered atomic.Int64
	start := time.Now()
	for range 8 {
		queries := make(chan struct{})
		clients.Go(func() {
			for range queries {
				answered.Add(1)
			}
		})
		clients.Go(func() {
			defer close(queries)
			for x.left.Load() > 0 {
				time.Sleep(5 * time.Millisecond)
				queries <- struct{}{}
			}
		})
	}
	for range workers {
		indexers.Go(x.work)
	}
	indexers.Wait()
	clients.Wait()
	fmt.Printf("wall=%v answered=%v\n", time.Since(start).Round(time.Millisecond), answered.Load())
}

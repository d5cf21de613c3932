// Routetable compiles new routes while it holds the write lock, which shuts out
// every reader. With -fixed it locks only to swap the result in.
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

type table struct {
	mu     sync.RWMutex
	routes byte
}

func compile(seed int) byte {
	sum := [sha256.Size]byte{byte(seed)}
	for range 40_000 {
		sum = sha256.Sum256(sum[:])
	}
	return sum[0]
}

func forward(seed int) byte {
	sum := [sha256.Size]byte{byte(seed)}
	for range 200 {
		sum = sha256.Sum256(sum[:])
	}
	return sum[0]
}

func (t *table) reload(version int, outside bool) {
	var routes byte
	if outside {
		routes = compile(version)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !outside {
		routes = compile(version)
	}
	t.routes = routes
}

func (t *table) match() byte {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.routes
}

func main() {
	fixed := flag.Bool("fixed", false, "compile outside the lock")
	flag.Parse()

	var t table
	var stop atomic.Bool
	var served atomic.Int64
	var wg sync.WaitGroup
	start := time.Now()
	for range min(runtime.GOMAXPROCS(0), runtime.NumCPU()) {
		wg.Go(func() {
			for !stop.Load() {
				forward(int(t.match()))
				served.Add(1)
				runtime.Gosched()
			}
		})
	}
	for version := range 40 {
		t.reload(version, *fixed)
		time.Sleep(2 * time.Millisecond)
	}
	stop.Store(true)
	wg.Wait()
	fmt.Printf("wall=%v served=%v\n", time.Since(start).Round(time.Millisecond), served.Load())
}

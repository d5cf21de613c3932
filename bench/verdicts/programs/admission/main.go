// Admission calls runtime.ReadMemStats, which pauses every goroutine, before
// each small job. With -fixed it reads runtime/metrics now and then.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"runtime"
	"runtime/metrics"
	"sync"
	"time"
)

type gate struct {
	limit   uint64
	sampled bool
}

func heapBytes() uint64 {
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return m.HeapAlloc
}

func (g *gate) admit(job int) bool {
	if !g.sampled {
		return heapBytes() < g.limit
	}
	if job%500 != 0 {
		return true
	}
	s := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(s)
	return s[0].Value.Uint64() < g.limit
}

func handle(seed int) byte {
	sum := [sha256.Size]byte{byte(seed)}
	for range 10 {
		sum = sha256.Sum256(sum[:])
	}
	return sum[0]
}

func main() {
	fixed := flag.Bool("fixed", false, "sample runtime/metrics")
	flag.Parse()

	g := &gate{limit: 1 << 30, sampled: *fixed}
	var wg sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	start := time.Now()
	for range workers {
		wg.Go(func() {
			for job := range 14_000 / workers {
				if g.admit(job) {
					handle(job)
				}
			}
		})
	}
	wg.Wait()
	fmt.Printf("wall=%v\n", time.Since(start).Round(time.Millisecond))
}

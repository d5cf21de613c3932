// Memlimit sets a memory limit just above its live heap, so modest allocation
// keeps the collector running. With -fixed the limit leaves room to spare.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"time"
)

type page struct {
	links [3]*page
	text  [40]byte
}

func loadSite() []*page {
	site := make([]*page, 600_000)
	for i := range site {
		site[i] = &page{links: [3]*page{site[i/2]}}
	}
	return site
}

func render(p *page, size int) []byte {
	out := make([]byte, size)
	copy(out, p.text[:])
	for range 4 {
		sum := sha256.Sum256(out)
		copy(out, sum[:])
	}
	return out
}

func main() {
	fixed := flag.Bool("fixed", false, "set a generous limit")
	flag.Parse()

	site := loadSite()
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	limit := int64(m.Sys-m.HeapIdle) + 3<<20
	if *fixed {
		limit *= 8
	}
	debug.SetMemoryLimit(limit)

	start := time.Now()
	var wg sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	for w := range workers {
		wg.Go(func() {
			for i := w; i < 1500; i += workers {
				render(site[i], 16<<10+i%64)
			}
		})
	}
	wg.Wait()
	fmt.Printf("wall=%v pages=%v\n", time.Since(start).Round(time.Millisecond), len(site))
	runtime.KeepAlive(site)
}

// Geoindex keeps a memory limit that its index has outgrown, so the collector
// never rests. With -fixed the limit is well above the index.
package main

import (
	"flag"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"sync"
	"time"
)

type place struct {
	parent *place
	x, y   float64
}

type index struct{ places []*place }

func configure(megabytes int64) { debug.SetMemoryLimit(megabytes << 20) }

func (ix *index) nearby(first int) []float64 {
	distances := make([]float64, 1024+first%2)
	for i := range distances {
		p := ix.places[first+i]
		for r := range 8 {
			distances[i] += math.Hypot(p.x, p.y+float64(r))
		}
	}
	return distances
}

func main() {
	fixed := flag.Bool("fixed", false, "raise the limit")
	flag.Parse()

	ix := &index{make([]*place, 800_000)}
	for i := range ix.places {
		ix.places[i] = &place{ix.places[i/2], float64(i), 1}
	}
	if *fixed {
		configure(512)
	} else {
		configure(24)
	}
	var wg sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	start := time.Now()
	for range workers {
		wg.Go(func() {
			for q := range 5600 / workers {
				ix.nearby(q)
			}
		})
	}
	wg.Wait()
	fmt.Printf("wall=%v places=%v\n", time.Since(start).Round(time.Millisecond), len(ix.places))
	runtime.KeepAlive(ix)
}

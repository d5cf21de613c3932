// Overcommit raises GOMAXPROCS far above the cores, so its running goroutines
// mostly wait for the kernel. With -fixed it stays within the cores.
package main

import (
	"flag"
	"fmt"
	"math"
	"runtime"
	"sync"
	"time"
)

func price(option int) (value float64) {
	for step := range 50_000 {
		value += math.Exp(-float64(step+option) / 1e5)
	}
	return value
}

func main() {
	fixed := flag.Bool("fixed", false, "use no more threads than cores")
	flag.Parse()

	workers := 8 * runtime.NumCPU()
	if *fixed {
		workers = min(runtime.GOMAXPROCS(0), runtime.NumCPU())
	}
	runtime.GOMAXPROCS(workers)
	prices := make([]float64, 1400)
	var wg sync.WaitGroup
	start := time.Now()
	for w := range workers {
		wg.Go(func() {
			for i := w; i < len(prices); i += workers {
				prices[i] = price(i)
			}
		})
	}
	wg.Wait()
	fmt.Printf("wall=%v\n", time.Since(start).Round(time.Millisecond))
}

// Parallelmap converts readings with a generic helper that starts a goroutine
// for each element. With -fixed each goroutine takes a large chunk.
package main

import (
	"flag"
	"fmt"
	"runtime"
	"sync"
	"time"
)

func parallelMap[T, U any](dst []U, src []T, chunk int, f func(T) U) {
	var wg sync.WaitGroup
	for lo := 0; lo < len(src); lo += chunk {
		wg.Go(func() {
			for i := lo; i < min(lo+chunk, len(src)); i++ {
				dst[i] = f(src[i])
			}
		})
	}
	wg.Wait()
}

func fahrenheit(c float64) float64 { return c*1.8 + 32 }

func main() {
	fixed := flag.Bool("fixed", false, "convert in chunks")
	flag.Parse()

	src, dst := make([]float64, 200_000), make([]float64, 200_000)
	chunk := 1
	if *fixed {
		chunk = len(src) / runtime.GOMAXPROCS(0)
	}
	start := time.Now()
	for range 3 {
		parallelMap(dst, src, chunk, fahrenheit)
	}
	fmt.Printf("wall=%v\n", time.Since(start).Round(time.Millisecond))
}

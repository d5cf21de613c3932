// Transcode chains generic stages and gives its costly one a single worker.
// With -fixed that stage has a worker per core.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"runtime"
	"sync"
	"time"
)

func decode(seed int) byte {
	sum := [sha256.Size]byte{byte(seed)}
	for range 100 {
		sum = sha256.Sum256(sum[:])
	}
	return sum[0]
}

func encode(seed int) byte {
	sum := [sha256.Size]byte{byte(seed)}
	for range 6000 {
		sum = sha256.Sum256(sum[:])
	}
	return sum[0]
}

func mux(seed int) byte {
	sum := [sha256.Size]byte{byte(seed)}
	for range 40 {
		sum = sha256.Sum256(sum[:])
	}
	return sum[0]
}

func stage[T any](in <-chan int, workers int, f func(int) T, key func(T) int) <-chan int {
	out := make(chan int, 4)
	var wg sync.WaitGroup
	for range workers {
		wg.Go(func() {
			for v := range in {
				out <- key(f(v))
			}
		})
	}
	go func() {
		wg.Wait()
		close(out)
	}()
	return out
}

func widen(b byte) int { return int(b) }

func main() {
	fixed := flag.Bool("fixed", false, "encode on every core")
	flag.Parse()

	encoders := 1
	if *fixed {
		encoders = runtime.GOMAXPROCS(0)
	}
	frames := make(chan int)
	start := time.Now()
	go func() {
		defer close(frames)
		for i := range 400 {
			frames <- i
		}
	}()
	decoded := stage(frames, 1, decode, widen)
	encoded := stage(decoded, encoders, encode, widen)
	total := 0
	for v := range stage(encoded, 1, mux, widen) {
		total += v
	}
	fmt.Printf("wall=%v total=%v\n", time.Since(start).Round(time.Millisecond), total)
}

// Backpressure is healthy: its feeder blocks on workers that fill every core.
package main

import (
	"crypto/sha256"
	"fmt"
	"runtime"
	"sync"
	"time"
)

func resize(seed int) byte {
	sum := [sha256.Size]byte{byte(seed)}
	for range 4000 {
		sum = sha256.Sum256(sum[:])
	}
	return sum[0]
}

func main() {
	jobs := make(chan int, 2*runtime.GOMAXPROCS(0))
	var wg sync.WaitGroup
	start := time.Now()
	for range runtime.GOMAXPROCS(0) {
		wg.Go(func() {
			for job := range jobs {
				resize(job)
			}
		})
	}
	for job := range 1100 {
		jobs <- job
	}
	close(jobs)
	wg.Wait()
	fmt.Printf("wall=%v\n", time.Since(start).Round(time.Millisecond))
}

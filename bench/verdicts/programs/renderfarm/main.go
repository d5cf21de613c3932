// Renderfarm is healthy: a worker per core stays busy while a ticker reports
// progress.
package main

import (
	"crypto/sha256"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

func render(rounds int) {
	var sum [sha256.Size]byte
	for range rounds {
		sum = sha256.Sum256(sum[:])
	}
}

func main() {
	const frames = 400
	var next atomic.Int64
	go func() {
		for range time.Tick(50 * time.Millisecond) {
			fmt.Println(min(next.Load(), frames), "of", frames)
		}
	}()
	var wg sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		wg.Go(func() {
			for next.Add(1) <= frames {
				render(9000)
			}
		})
	}
	wg.Wait()
}

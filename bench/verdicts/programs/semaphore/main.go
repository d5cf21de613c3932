// Semaphore is healthy: after a short set-up under sync.Once, a goroutine per
// job queues for one of as many slots as there are cores.
package main

import (
	"crypto/sha256"
	"runtime"
	"sync"
)

func work(rounds int) {
	var sum [sha256.Size]byte
	for range rounds {
		sum = sha256.Sum256(sum[:])
	}
}

func main() {
	var once sync.Once
	slots := make(chan struct{}, runtime.GOMAXPROCS(0))
	var wg sync.WaitGroup
	for range 300 {
		wg.Go(func() {
			once.Do(func() { work(30_000) })
			slots <- struct{}{}
			work(8000)
			<-slots
		})
	}
	wg.Wait()
}

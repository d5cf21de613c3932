// Daemon is healthy: a helper waits for a signal or the end of its lifetime,
// and then main stops the idle workers.
package main

import (
	"crypto/sha256"
	"os"
	"os/signal"
	"sync"
	"time"
)

func work(rounds int) {
	var sum [sha256.Size]byte
	for range rounds {
		sum = sha256.Sum256(sum[:])
	}
}

func hold() {
	sig := make(chan os.Signal, 1)
	signal.Notify(sig, os.Interrupt)
	select {
	case <-sig:
	case <-time.After(time.Second):
	}
}

func main() {
	jobs := make(chan int)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for n := range jobs {
				work(n)
			}
		})
	}
	for range 8 {
		jobs <- 5000
	}
	hold()
	close(jobs)
	wg.Wait()
}

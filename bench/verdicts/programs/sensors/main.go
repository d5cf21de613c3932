// Sensors is healthy: paced producers hand readings over an unbuffered channel
// to consumers that are mostly idle.
package main

import (
	"crypto/sha256"
	"sync"
	"time"
)

func work(rounds int) {
	var sum [sha256.Size]byte
	for range rounds {
		sum = sha256.Sum256(sum[:])
	}
}

func main() {
	readings := make(chan int)
	var producers, consumers sync.WaitGroup
	for range 6 {
		consumers.Go(func() {
			for n := range readings {
				work(n)
			}
		})
	}
	for i := range 3 {
		producers.Go(func() {
			for range 60 {
				time.Sleep(time.Duration(12+i) * time.Millisecond)
				readings <- 600
			}
		})
	}
	producers.Wait()
	close(readings)
	consumers.Wait()
}

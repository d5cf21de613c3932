// The mutex workload has two goroutines take one lock 10,000 times each.
package main

import (
	"fmt"
	"sync"

	"github.com/goscope/goscope/internal/lab/harness"
)

const increments = 10_000

func main() {
	harness.Main(func(harness.Config) func() harness.Operation { return newRivals })
}

func newRivals() harness.Operation {
	var mu sync.Mutex
	var count int
	increment := func() {
		for range increments {
			mu.Lock()
			count++
			mu.Unlock()
		}
	}
	start, done := make(chan struct{}), make(chan struct{})
	go func() {
		for range start {
			increment()
			done <- struct{}{}
		}
	}()
	return func() error {
		count = 0
		start <- struct{}{}
		increment()
		<-done
		if count != 2*increments {
			return fmt.Errorf("counted to %d, not %d", count, 2*increments)
		}
		return nil
	}
}

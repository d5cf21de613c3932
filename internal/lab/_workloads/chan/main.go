// The chan workload sends 10,000 messages between two goroutines.
package main

import (
	"fmt"

	"github.com/goscope/goscope/internal/lab/harness"
)

const messages = 10_000

func main() {
	harness.Main(func(harness.Config) func() harness.Operation { return newSender })
}

func newSender() harness.Operation {
	numbers, sums := make(chan int), make(chan int)
	go func() {
		for {
			sum := 0
			for range messages {
				sum += <-numbers
			}
			sums <- sum
		}
	}()
	return func() error {
		for i := range messages {
			numbers <- i
		}
		if sum := <-sums; sum != messages*(messages-1)/2 {
			return fmt.Errorf("the messages add up to %d", sum)
		}
		return nil
	}
}

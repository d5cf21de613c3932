// Lastmile fans the output of quick producers in to one costly consumer, which is
// main itself. With -fixed there is a consumer for each core.
package main

import (
	"crypto/sha256"
	"flag"
	"runtime"
	"sync"
)

func digest(rounds int) {
	var sum [sha256.Size]byte
	for range rounds {
		sum = sha256.Sum256(sum[:])
	}
}

func prepare(rounds int) {
	var sum [sha256.Size]byte
	for range rounds {
		sum = sha256.Sum256(sum[:])
	}
}

func finish(in <-chan int) {
	for n := range in {
		digest(n)
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "consume on every core")
	flag.Parse()

	items := make(chan int, 16)
	var producers, consumers sync.WaitGroup
	for range 4 {
		producers.Go(func() {
			for range 200 {
				prepare(50)
				items <- 2200
			}
		})
	}
	go func() {
		producers.Wait()
		close(items)
	}()
	if *fixed {
		for range runtime.GOMAXPROCS(0) - 1 {
			consumers.Go(func() { finish(items) })
		}
	}
	finish(items)
	consumers.Wait()
}

// Lockstep hands each job to a pool of workers but waits for its answer before
// it sends the next. With -fixed it sends them all first.
package main

import (
	"crypto/sha256"
	"flag"
	"runtime"
)

func step(rounds int) {
	var sum [sha256.Size]byte
	for range rounds {
		sum = sha256.Sum256(sum[:])
	}
}

func advance(jobs <-chan int, done chan<- struct{}) {
	for n := range jobs {
		step(n)
		done <- struct{}{}
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "send every job before waiting")
	flag.Parse()

	const total = 200
	jobs, done := make(chan int, total), make(chan struct{}, total)
	for range runtime.GOMAXPROCS(0) {
		go advance(jobs, done)
	}
	pending := 0
	for range total {
		jobs <- 9000
		pending++
		if !*fixed {
			<-done
			pending--
		}
	}
	close(jobs)
	for range pending {
		<-done
	}
}

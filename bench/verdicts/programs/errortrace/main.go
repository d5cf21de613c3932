// Errortrace attaches the stacks of all goroutines to each rejected request,
// with many sessions parked. With -fixed it attaches only its own.
package main

import (
	"crypto/sha256"
	"flag"
	"runtime"
	"sync"
)

func describe(buf []byte, all bool) int { return runtime.Stack(buf, all) }

func work(rounds int) {
	var sum [sha256.Size]byte
	for range rounds {
		sum = sha256.Sum256(sum[:])
	}
}

func handle(all bool) {
	buf := make([]byte, 1<<20)
	for req := range 600 {
		work(400)
		if req%40 == 0 {
			describe(buf, all)
		}
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "record one stack")
	flag.Parse()

	quit := make(chan struct{})
	for range 2000 {
		go func() { <-quit }()
	}
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() { handle(!*fixed) })
	}
	wg.Wait()
	close(quit)
}

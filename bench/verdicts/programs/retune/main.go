// Retune changes GOMAXPROCS, which pauses every goroutine, before each small
// job. With -fixed it leaves the setting alone.
package main

import (
	"crypto/sha256"
	"flag"
	"runtime"
	"sync"
)

func adjust(procs int) { runtime.GOMAXPROCS(procs) }

func work(rounds int) {
	var sum [sha256.Size]byte
	for range rounds {
		sum = sha256.Sum256(sum[:])
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "leave GOMAXPROCS alone")
	flag.Parse()

	base := runtime.GOMAXPROCS(0)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for job := range 6000 {
				if !*fixed {
					adjust(base + job%2)
				}
				work(10)
			}
		})
	}
	wg.Wait()
}

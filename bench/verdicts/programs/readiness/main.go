// Readiness polls a flag that the warm-up forgets to set, and goes on only when
// its patience runs out. With -fixed the warm-up sets it.
package main

import (
	"crypto/sha256"
	"flag"
	"sync/atomic"
	"time"
)

func work(rounds int) {
	var sum [sha256.Size]byte
	for range rounds {
		sum = sha256.Sum256(sum[:])
	}
}

type cache struct{ ready atomic.Bool }

func (c *cache) warm(announce bool) {
	work(20_000)
	c.ready.Store(announce)
}

func await(c *cache) {
	for end := time.Now().Add(900 * time.Millisecond); !c.ready.Load() && time.Now().Before(end); {
		time.Sleep(10 * time.Millisecond)
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "set the flag")
	flag.Parse()

	var c cache
	go c.warm(*fixed)
	await(&c)
	work(60_000)
}

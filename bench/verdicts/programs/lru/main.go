// Lru hashes each key inside a short, very hot critical section. With -fixed
// each worker has a table of its own.
package main

import (
	"crypto/sha256"
	"flag"
	"sync"
)

func mix(rounds int) {
	var sum [sha256.Size]byte
	for range rounds {
		sum = sha256.Sum256(sum[:])
	}
}

type table struct {
	mu   sync.Mutex
	hits [256]int
}

func (t *table) touch(key int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	mix(10)
	t.hits[key%256]++
}

func main() {
	fixed := flag.Bool("fixed", false, "give each worker a table")
	flag.Parse()

	shared := new(table)
	var wg sync.WaitGroup
	for range 16 {
		t := shared
		if *fixed {
			t = new(table)
		}
		wg.Go(func() {
			for key := range 9000 {
				t.touch(key)
			}
		})
	}
	wg.Wait()
}

// Mergeruns alternates a short parallel phase with a long sort on the main
// goroutine. With -fixed each worker sorts its own part.
package main

import (
	"flag"
	"math/rand/v2"
	"slices"
	"sync"
)

func fill(part []uint64) {
	for i := range part {
		part[i] = rand.Uint64()
	}
}

func finish(part []uint64) { slices.Sort(part) }

func main() {
	fixed := flag.Bool("fixed", false, "sort the parts in parallel")
	flag.Parse()

	data := make([]uint64, 1<<19)
	for range 14 {
		var wg sync.WaitGroup
		for part := range slices.Chunk(data, len(data)/32) {
			wg.Go(func() {
				fill(part)
				if *fixed {
					finish(part)
				}
			})
		}
		wg.Wait()
		if !*fixed {
			finish(data)
		}
	}
}

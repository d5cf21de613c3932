// Forcedgc calls runtime.GC after every batch, so a large index that never
// changes is marked again and again. With -fixed the runtime decides when to
// collect.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"runtime"
	"sync"
	"time"
)

type entry struct {
	next *entry
	key  int
}

func processBatch(seed int) byte {
	sum := [sha256.Size]byte{byte(seed)}
	for range 2000 {
		sum = sha256.Sum256(sum[:])
	}
	return sum[0]
}

func finishBatch(collect bool) {
	if collect {
		runtime.GC()
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "do not call runtime.GC")
	flag.Parse()

	index := make([]*entry, 1000)
	for i := range 400_000 {
		index[i%len(index)] = &entry{index[i%len(index)], i}
	}
	start := time.Now()
	for range 40 {
		var wg sync.WaitGroup
		for w := range runtime.GOMAXPROCS(0) {
			wg.Go(func() { processBatch(w) })
		}
		wg.Wait()
		finishBatch(!*fixed)
	}
	fmt.Printf("wall=%v key=%v\n", time.Since(start).Round(time.Millisecond), index[0].key)
}

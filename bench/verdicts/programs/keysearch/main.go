// Keysearch is healthy: a goroutine per range of keys keeps every core busy.
package main

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
	"time"
)

func search(seed int) byte {
	sum := [sha256.Size]byte{byte(seed)}
	for range 24_000 {
		sum = sha256.Sum256(sum[:])
	}
	return sum[0]
}

func main() {
	found := make([]byte, 180)
	var wg sync.WaitGroup
	start := time.Now()
	for i := range found {
		wg.Go(func() { found[i] = search(i) })
	}
	wg.Wait()
	fmt.Printf("wall=%v best=%v\n", time.Since(start).Round(time.Millisecond), slices.Min(found))
}

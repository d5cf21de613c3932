// Pollers is healthy: each of its goroutines does a little work on a ticker.
package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"
	"time"
)

func sample(seed int) byte {
	sum := [sha256.Size]byte{byte(seed)}
	for range 100 {
		sum = sha256.Sum256(sum[:])
	}
	return sum[0]
}

func poll(ctx context.Context, every time.Duration) {
	tick := time.NewTicker(every)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-tick.C:
			sample(now.Nanosecond())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 1200*time.Millisecond)
	defer cancel()
	var wg sync.WaitGroup
	start := time.Now()
	for i := range 8 {
		wg.Go(func() { poll(ctx, time.Duration(5+7*i)*time.Millisecond) })
	}
	wg.Wait()
	fmt.Printf("wall=%v\n", time.Since(start).Round(time.Millisecond))
}

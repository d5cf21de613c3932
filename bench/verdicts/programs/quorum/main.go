// Quorum counts on one more answer than it asked for, so a helper waits until
// its context expires. With -fixed it counts correctly.
package main

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"sync"
	"time"
)

func work(rounds int) {
	var sum [sha256.Size]byte
	for range rounds {
		sum = sha256.Sum256(sum[:])
	}
}

func vote(out chan<- int) {
	work(15_000)
	out <- 1
}

func collect(ctx context.Context, in <-chan int, want int) (got int) {
	for got < want {
		select {
		case v := <-in:
			got += v
		case <-ctx.Done():
			return got
		}
	}
	return got
}

func main() {
	fixed := flag.Bool("fixed", false, "expect as many answers as voters")
	flag.Parse()

	want := 5
	if *fixed {
		want = 4
	}
	var wg sync.WaitGroup
	wg.Go(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 900*time.Millisecond)
		defer cancel()
		votes := make(chan int, 4)
		for range 4 {
			go vote(votes)
		}
		fmt.Println(collect(ctx, votes, want))
	})
	wg.Wait()
	work(60_000)
}

// Selectstages is a cancellable pipeline, all selects, whose middle stage waits
// on each item with one worker. With -fixed it has many.
package main

import (
	"context"
	"flag"
	"time"
)

func put(ctx context.Context, out chan<- int, v int) {
	select {
	case out <- v:
	case <-ctx.Done():
	}
}

func resolve(v int) int {
	time.Sleep(4 * time.Millisecond)
	return v * 2
}

func step(ctx context.Context, in <-chan int, out chan<- int) {
	for {
		select {
		case v := <-in:
			put(ctx, out, resolve(v))
		case <-ctx.Done():
			return
		}
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "widen the middle stage")
	flag.Parse()

	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	workers := 1
	if *fixed {
		workers = 16
	}
	in, out := make(chan int, 4), make(chan int, 4)
	for range workers {
		go step(ctx, in, out)
	}
	go func() {
		for v := range 200 {
			time.Sleep(500 * time.Microsecond)
			put(ctx, in, v)
		}
	}()
	for range 200 {
		<-out
	}
}

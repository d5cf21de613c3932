// Broadcast relays each message to five subscribers in turn, and one slow one
// holds back the rest and the source. With -fixed that one saves in batches.
package main

import (
	"crypto/sha256"
	"flag"
	"sync"
	"time"
)

func work(rounds int) {
	var sum [sha256.Size]byte
	for range rounds {
		sum = sha256.Sum256(sum[:])
	}
}

func save() { time.Sleep(4 * time.Millisecond) }

func record(in <-chan int, batch int) {
	for v := range in {
		if v%batch == 0 {
			save()
		}
	}
}

func show(in <-chan int) {
	for range in {
		work(20)
	}
}

func relay(in <-chan int, outs []chan int) {
	for v := range in {
		for _, out := range outs {
			out <- v
		}
	}
	for _, out := range outs {
		close(out)
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "save in batches")
	flag.Parse()

	batch := 1
	if *fixed {
		batch = 50
	}
	var wg sync.WaitGroup
	outs := make([]chan int, 5)
	for i := range outs {
		outs[i] = make(chan int, 8)
		if i == 2 {
			wg.Go(func() { record(outs[i], batch) })
		} else {
			wg.Go(func() { show(outs[i]) })
		}
	}
	in := make(chan int)
	go relay(in, outs)
	for v := range 220 {
		time.Sleep(time.Millisecond)
		in <- v
	}
	close(in)
	wg.Wait()
}

// Drain stops an exporter without closing its queue, so it waits out the whole
// grace period. With -fixed it closes the queue first.
package main

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"time"
)

type exporter struct {
	queue chan int
	done  chan struct{}
}

func encode(seed int) byte {
	sum := [sha256.Size]byte{byte(seed)}
	for range 400 {
		sum = sha256.Sum256(sum[:])
	}
	return sum[0]
}

func (e *exporter) run() {
	defer close(e.done)
	for span := range e.queue {
		encode(span)
	}
}

func (e *exporter) stop() error {
	ctx, cancel := context.WithTimeout(context.Background(), 1200*time.Millisecond)
	defer cancel()
	select {
	case <-e.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "close the queue before waiting")
	flag.Parse()

	e := &exporter{make(chan int, 256), make(chan struct{})}
	start := time.Now()
	go e.run()
	for span := range 200 {
		e.queue <- span
	}
	if *fixed {
		close(e.queue)
	}
	err := e.stop()
	fmt.Printf("wall=%v drained=%v\n", time.Since(start).Round(time.Millisecond), err == nil)
}

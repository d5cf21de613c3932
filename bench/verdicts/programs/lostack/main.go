// Lostack drops an acknowledgement whenever nobody is receiving yet, so each of
// its batches waits out a timeout. With -fixed the channel has room for it.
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

type sender struct{ acks chan struct{} }

func deliver(s *sender) {
	work(20_000)
	select {
	case s.acks <- struct{}{}:
	default:
	}
}

func (s *sender) settle() {
	select {
	case <-s.acks:
	case <-time.After(250 * time.Millisecond):
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "buffer the acknowledgement")
	flag.Parse()

	room := 0
	if *fixed {
		room = 1
	}
	s := &sender{acks: make(chan struct{}, room)}
	for range 4 {
		var wg sync.WaitGroup
		wg.Go(func() { deliver(s) })
		wg.Wait()
		s.settle()
	}
}

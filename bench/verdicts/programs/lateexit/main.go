// Lateexit stops a service whose loop looks at the stop flag only after a long
// sleep. With -fixed the loop waits on a channel as well.
package main

import (
	"crypto/sha256"
	"flag"
	"sync"
	"sync/atomic"
	"time"
)

func work(rounds int) {
	var sum [sha256.Size]byte
	for range rounds {
		sum = sha256.Sum256(sum[:])
	}
}

type service struct {
	quit    chan struct{}
	stopped atomic.Bool
	wg      sync.WaitGroup
}

func (s *service) loop(prompt bool) {
	for !s.stopped.Load() {
		work(2000)
		if !prompt {
			time.Sleep(time.Second)
			continue
		}
		select {
		case <-s.quit:
		case <-time.After(time.Second):
		}
	}
}

func (s *service) finish() {
	s.stopped.Store(true)
	close(s.quit)
	s.wg.Wait()
}

func main() {
	fixed := flag.Bool("fixed", false, "wake the loop")
	flag.Parse()

	s := &service{quit: make(chan struct{})}
	s.wg.Go(func() { s.loop(*fixed) })
	var jobs sync.WaitGroup
	for range 8 {
		jobs.Go(func() { work(60_000) })
	}
	jobs.Wait()
	s.finish()
}

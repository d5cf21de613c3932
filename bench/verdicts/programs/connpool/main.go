// Connpool forgets to return a connection when a query fails, until none is left
// and every client waits forever. With -fixed it always returns it.
package main

import (
	"flag"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

type pool struct {
	idle    chan int
	careful bool
}

func (p *pool) acquire() int { return <-p.idle }

func (p *pool) query(id int) bool {
	conn := p.acquire()
	time.Sleep(time.Millisecond)
	failed := id >= 90 && id%2 == 0
	if !failed || p.careful {
		p.idle <- conn
	}
	return !failed
}

func main() {
	fixed := flag.Bool("fixed", false, "return the connection after a failure")
	flag.Parse()

	p := &pool{idle: make(chan int, 4), careful: *fixed}
	for conn := range cap(p.idle) {
		p.idle <- conn
	}
	var wg sync.WaitGroup
	var succeeded atomic.Int64
	start := time.Now()
	for range 3 {
		wg.Go(func() {
			for id := range 100 {
				if p.query(id) {
					succeeded.Add(1)
				}
				time.Sleep(10 * time.Millisecond)
			}
		})
	}
	wg.Wait()
	fmt.Printf("wall=%v succeeded=%v\n", time.Since(start).Round(time.Millisecond), succeeded.Load())
}

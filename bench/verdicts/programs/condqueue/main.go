// Condqueue fills a bounded queue, built on sync.Cond, faster than its one
// consumer drains it. With -fixed there are enough consumers.
package main

import (
	"flag"
	"sync"
	"time"
)

type queue struct {
	cond *sync.Cond
	size int
}

func (q *queue) push() {
	q.cond.L.Lock()
	defer q.cond.L.Unlock()
	for q.size == 8 {
		q.cond.Wait()
	}
	q.size++
	q.cond.Broadcast()
}

func (q *queue) pop() {
	q.cond.L.Lock()
	defer q.cond.L.Unlock()
	for q.size == 0 {
		q.cond.Wait()
	}
	q.size--
	q.cond.Broadcast()
}

func store() { time.Sleep(4 * time.Millisecond) }

func consume(q *queue, n int) {
	for range n {
		q.pop()
		store()
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "add consumers")
	flag.Parse()

	q := &queue{cond: sync.NewCond(new(sync.Mutex))}
	consumers := 1
	if *fixed {
		consumers = 20
	}
	var wg sync.WaitGroup
	for range consumers {
		wg.Go(func() { consume(q, 200/consumers) })
	}
	for range 2 {
		wg.Go(func() {
			for range 100 {
				time.Sleep(2 * time.Millisecond)
				q.push()
			}
		})
	}
	wg.Wait()
}

// Deadlock makes two transfers in opposite directions. Each locks its source
// account and then waits forever for the other's, until the runtime ends the
// program. With -fixed both lock the account with the lower id first.
package main

import (
	"flag"
	"fmt"
	"sync"
	"time"
)

type account struct {
	mu          sync.Mutex
	id, balance int
}

func transfer(from, to *account, amount int, ordered bool) {
	first, second := from, to
	if ordered && to.id < from.id {
		first, second = to, from
	}
	first.mu.Lock()
	defer first.mu.Unlock()
	time.Sleep(2 * time.Millisecond) // a fraud check
	if !ordered {
		meet()
	}
	second.mu.Lock()
	defer second.mu.Unlock()
	from.balance -= amount
	to.balance += amount
}

var rendezvous = make(chan struct{})

// meet returns once both transfers hold their first lock, which turns an
// unlucky interleaving into a certain one.
func meet() {
	select {
	case rendezvous <- struct{}{}:
	case <-rendezvous:
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "lock accounts in the order of their ids")
	flag.Parse()

	a, b := &account{id: 1}, &account{id: 2}
	start := time.Now()
	for range 100 {
		transfer(a, b, 1, true)
		time.Sleep(7 * time.Millisecond)
	}
	var wg sync.WaitGroup
	wg.Go(func() { transfer(a, b, 10, *fixed) })
	wg.Go(func() { transfer(b, a, 20, *fixed) })
	wg.Wait()
	fmt.Printf("wall=%v balance=%v\n", time.Since(start).Round(time.Millisecond), a.balance)
}

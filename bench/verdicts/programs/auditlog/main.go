// Auditlog funnels the events of many handlers to one writer that commits each
// by itself. With -fixed the writer commits all that are queued at once.
package main

import (
	"context"
	"flag"
	"fmt"
	"sync"
	"time"
)

type auditor struct {
	events         chan int
	batch, written int
}

func commit(events []int) int {
	time.Sleep(2 * time.Millisecond)
	return len(events)
}

func (a *auditor) loop() {
	var pending []int
	for e := range a.events {
		pending = append(pending[:0], e)
		for len(pending) < a.batch && len(a.events) > 0 {
			pending = append(pending, <-a.events)
		}
		a.written += commit(pending)
	}
}

func (a *auditor) record(ctx context.Context, event int) {
	select {
	case a.events <- event:
	case <-ctx.Done():
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "commit in batches")
	flag.Parse()

	a := &auditor{events: make(chan int, 32), batch: 1}
	if *fixed {
		a.batch = 64
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	var writer, handlers sync.WaitGroup
	start := time.Now()
	writer.Go(a.loop)
	for range 8 {
		handlers.Go(func() {
			for i := range 65 {
				time.Sleep(3 * time.Millisecond)
				a.record(ctx, i)
			}
		})
	}
	handlers.Wait()
	close(a.events)
	writer.Wait()
	fmt.Printf("wall=%v written=%v\n", time.Since(start).Round(time.Millisecond), a.written)
}

// Validate checks each number in a goroutine of its own, through a group with a
// limit. With -fixed each goroutine checks thousands.
package main

import (
	"flag"
	"fmt"
	"sync"
	"sync/atomic"
)

type group struct {
	slots chan struct{}
	wg    sync.WaitGroup
}

func (g *group) spawn(f func()) {
	g.slots <- struct{}{}
	g.wg.Add(1)
	go func() {
		defer g.wg.Done()
		f()
		<-g.slots
	}()
}

func collect(total, batch int) int64 {
	g := &group{slots: make(chan struct{}, 64)}
	var valid atomic.Int64
	for lo := 0; lo < total; lo += batch {
		g.spawn(func() {
			for n := lo; n < lo+batch; n++ {
				if n%97 == 1 {
					valid.Add(1)
				}
			}
		})
	}
	g.wg.Wait()
	return valid.Load()
}

func main() {
	fixed := flag.Bool("fixed", false, "check in batches")
	flag.Parse()

	batch := 1
	if *fixed {
		batch = 10_000
	}
	fmt.Println(collect(400_000, batch))
}

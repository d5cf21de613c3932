// Eventbus starts a goroutine for each subscriber of each event. With -fixed it
// calls the subscribers directly.
package main

import (
	"flag"
	"fmt"
	"sync"
	"sync/atomic"
)

type counter struct{ n atomic.Int64 }

func (c *counter) note(v int) { c.n.Add(int64(v)) }

type bus struct {
	subs   [16]counter
	direct bool
}

func (b *bus) publish(v int) {
	var wg sync.WaitGroup
	for i := range b.subs {
		if b.direct {
			b.subs[i].note(v)
			continue
		}
		wg.Go(func() { b.subs[i].note(v) })
	}
	wg.Wait()
}

func main() {
	fixed := flag.Bool("fixed", false, "call subscribers directly")
	flag.Parse()

	b := &bus{direct: *fixed}
	for v := range 35_000 {
		b.publish(v)
	}
	fmt.Println(b.subs[0].n.Load())
}

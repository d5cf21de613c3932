// Refreshers gives each view a goroutine on a ticker and never stops it, so the
// strays keep waking. With -fixed closing a view stops its goroutine.
package main

import (
	"crypto/sha256"
	"flag"
	"time"
)

type view struct {
	quit chan struct{}
	age  int
}

func (v *view) refresh() {
	t := time.NewTicker(200 * time.Millisecond)
	defer t.Stop()
	for {
		select {
		case <-t.C:
			v.age++
		case <-v.quit:
			return
		}
	}
}

func open() *view {
	v := &view{quit: make(chan struct{})}
	go v.refresh()
	return v
}

func work(rounds int) {
	var sum [sha256.Size]byte
	for range rounds {
		sum = sha256.Sum256(sum[:])
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "stop each view")
	flag.Parse()

	tick := time.Tick(2 * time.Millisecond)
	for range 500 {
		<-tick
		for range 3 {
			v := open()
			work(50)
			if *fixed {
				close(v.quit)
			}
		}
	}
}

// Spinners has workers that spin on a flag, which keeps the two ends of a quick
// exchange off the cores. With -fixed the workers block on a channel.
package main

import (
	"flag"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

func idle(stop *atomic.Bool) {
	for spins := 0; !stop.Load(); {
		spins++
	}
}

func answer(in <-chan int, wg *sync.WaitGroup) {
	for range in {
		wg.Done()
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "block instead of spinning")
	flag.Parse()

	var stop atomic.Bool
	quit := make(chan struct{})
	for range 6 * runtime.GOMAXPROCS(0) {
		go func() {
			if *fixed {
				<-quit
			}
			idle(&stop)
		}()
	}
	var round sync.WaitGroup
	in := make(chan int)
	for range 8 {
		go answer(in, &round)
	}
	for end := time.Now().Add(time.Second); time.Now().Before(end); {
		round.Add(8)
		for i := range 8 {
			in <- i
		}
		round.Wait()
		time.Sleep(5 * time.Millisecond)
	}
	stop.Store(true)
	close(quit)
}

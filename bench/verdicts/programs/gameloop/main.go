// Gameloop wakes its players on each frame through a sync.Cond, while a
// goroutine per bot plans routes without pause and keeps them off the cores.
// With -fixed a few planners do the same work and yield after each route.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

type world struct {
	frame  *sync.Cond
	over   bool
	moves  int
	routes atomic.Int64
}

func planRoute(seed int) byte {
	sum := [sha256.Size]byte{byte(seed)}
	for range 400 {
		sum = sha256.Sum256(sum[:])
	}
	return sum[0]
}

func (w *world) think(yield bool) {
	for w.routes.Add(1) < 11_000 {
		planRoute(1)
		if yield {
			runtime.Gosched()
		}
	}
}

func (w *world) play() {
	w.frame.L.Lock()
	defer w.frame.L.Unlock()
	for !w.over {
		w.frame.Wait()
		w.moves++
	}
}

func (w *world) tick() {
	for over := false; !over; {
		time.Sleep(10 * time.Millisecond)
		over = w.routes.Load() >= 11_000
		w.frame.L.Lock()
		w.over = over
		w.frame.L.Unlock()
		w.frame.Broadcast()
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "plan on a few goroutines that yield")
	flag.Parse()

	w := &world{frame: sync.NewCond(new(sync.Mutex))}
	bots := 16 * runtime.GOMAXPROCS(0)
	if *fixed {
		bots = runtime.GOMAXPROCS(0)
	}
	var wg sync.WaitGroup
	start := time.Now()
	for range 16 {
		wg.Go(w.play)
	}
	for range bots {
		wg.Go(func() { w.think(*fixed) })
	}
	w.tick()
	wg.Wait()
	fmt.Printf("wall=%v moves=%v\n", time.Since(start).Round(time.Millisecond), w.moves)
}

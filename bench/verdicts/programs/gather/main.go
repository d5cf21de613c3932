// Gather waits for its probes before it reads their results, and they cannot
// finish until it reads. With -fixed the channel has room for every result.
package main

import (
	"flag"
	"fmt"
	"sync"
	"time"
)

func probe(id int, results chan<- int, wg *sync.WaitGroup) {
	defer wg.Done()
	time.Sleep(10 * time.Millisecond)
	results <- id
}

func gather(probes, room int) (total int) {
	results := make(chan int, room)
	var wg sync.WaitGroup
	for id := range probes {
		wg.Add(1)
		go probe(id, results, &wg)
	}
	wg.Wait()
	close(results)
	for r := range results {
		total += r
	}
	return total
}

func main() {
	fixed := flag.Bool("fixed", false, "size the channel to the number of probes")
	flag.Parse()

	tick := time.NewTicker(50 * time.Millisecond)
	start := time.Now()
	total := 0
	for probes := 1; probes <= 20; probes++ {
		<-tick.C
		room := 19
		if *fixed {
			room = probes
		}
		total += gather(probes, room)
	}
	tick.Stop()
	fmt.Printf("wall=%v total=%v\n", time.Since(start).Round(time.Millisecond), total)
}

// Skewedshards splits its records by tenant, and one tenant has nearly all of
// them, so one worker runs long after the rest. With -fixed it splits by record.
package main

import (
	"flag"
	"fmt"
	"math"
	"runtime"
	"time"
)

type shard struct {
	records []int
	total   float64
}

func likelihood(id int) (p float64) {
	for i := range 40_000 {
		p += math.Log(float64(id + i + 1))
	}
	return p
}

func (s *shard) score(done chan<- float64) {
	for _, id := range s.records {
		s.total += likelihood(id)
	}
	done <- s.total
}

func main() {
	fixed := flag.Bool("fixed", false, "shard by record")
	flag.Parse()

	shards := make([]shard, runtime.GOMAXPROCS(0))
	for id := range 900 {
		key := 0
		if *fixed {
			key = id
		} else if id%25 == 0 {
			key = id / 25
		}
		s := &shards[key%len(shards)]
		s.records = append(s.records, id)
	}
	start := time.Now()
	done := make(chan float64)
	for i := range shards {
		go shards[i].score(done)
	}
	total := 0.0
	for range shards {
		total += <-done
	}
	fmt.Printf("wall=%v total=%v\n", time.Since(start).Round(time.Millisecond), int(total))
}

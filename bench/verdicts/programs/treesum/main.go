// Treesum adds up a slice by recursive halving and forks all the way down to
// single elements. With -fixed it stops forking at a cutoff.
package main

import (
	"flag"
	"fmt"
	"runtime"
	"slices"
	"time"
)

func sum(values []int, cutoff int) (total int) {
	if len(values) <= cutoff {
		for _, v := range values {
			total += v
		}
		return total
	}
	mid := len(values) / 2
	left := make(chan int, 1)
	go func() { left <- sum(values[:mid], cutoff) }()
	return sum(values[mid:], cutoff) + <-left
}

func main() {
	fixed := flag.Bool("fixed", false, "do not fork for small slices")
	flag.Parse()

	values := slices.Repeat([]int{3}, 256)
	cutoff := 1
	if *fixed {
		cutoff = 1 << 16
	}
	// The catalogue stands for the rest of the application's heap.
	catalogue := make([]byte, 32<<20)
	start := time.Now()
	total := 0
	for range 3000 {
		total += sum(values, cutoff)
	}
	fmt.Printf("wall=%v total=%v\n", time.Since(start).Round(time.Millisecond), total)
	runtime.KeepAlive(catalogue)
}

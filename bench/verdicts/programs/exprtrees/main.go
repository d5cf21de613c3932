// Exprtrees parses a rule into a fresh tree of small nodes for each event.
// With -fixed each worker parses it once.
package main

import (
	"flag"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

type node struct{ left, right *node }

func parse(depth int) *node {
	if depth == 0 {
		return &node{}
	}
	return &node{parse(depth - 1), parse(depth - 1)}
}

func (n *node) eval() int {
	if n.left == nil {
		return 1
	}
	return n.left.eval() + n.right.eval()
}

func main() {
	fixed := flag.Bool("fixed", false, "parse the rule once")
	flag.Parse()

	builtin := parse(17)
	start := time.Now()
	var wg sync.WaitGroup
	var matches atomic.Int64
	workers := runtime.GOMAXPROCS(0)
	for range workers {
		wg.Go(func() {
			var rule *node
			for range 160 / workers {
				if rule == nil || !*fixed {
					rule = parse(15)
				}
				matches.Add(int64(rule.eval()))
			}
		})
	}
	wg.Wait()
	fmt.Printf("wall=%v matches=%v\n", time.Since(start).Round(time.Millisecond), matches.Load()+int64(builtin.eval()))
}

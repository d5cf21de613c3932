// Wordindex builds a fresh linked list of small nodes for each query, beside a
// live index full of pointers. With -fixed each worker reuses its nodes.
package main

import (
	"flag"
	"runtime"
	"sync"
)

type node struct {
	next *node
	word [5]int
}

func gather(spare *node, n int) *node {
	if spare != nil {
		for p := spare; p != nil; p = p.next {
			p.word[0]++
		}
		return spare
	}
	var head *node
	for i := range n {
		head = &node{next: head, word: [5]int{i}}
	}
	return head
}

func main() {
	fixed := flag.Bool("fixed", false, "reuse the nodes")
	flag.Parse()

	index := make([]*node, 2000)
	for i := range index {
		index[i] = gather(nil, 50)
	}
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			var list *node
			for range 3000 {
				if !*fixed {
					list = nil
				}
				list = gather(list, 500)
			}
		})
	}
	wg.Wait()
	runtime.KeepAlive(index)
}

// Bigheap builds a heap of 1 GB in 10 million objects, and then prints the time.
package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"time"
)

const objects = 10_000_000

type entry struct {
	name  string
	value []byte
	_     [48]byte
}

type vertex struct {
	edges [8]*vertex
	_     [32]byte
}

var (
	cache map[int]*entry
	graph *vertex
)

func fillCache() {
	cache = make(map[int]*entry, objects/3)
	for i := range objects / 3 {
		cache[i] = &entry{name: fmt.Sprintf("%032d", i), value: make([]byte, 160)}
	}
}

// fillGraph is the worst case: most words are pointers, and they lead anywhere.
func fillGraph() {
	all := make([]*vertex, objects)
	for i := range all {
		all[i] = new(vertex)
	}
	for i, v := range all {
		for j := range v.edges {
			v.edges[j] = all[rand.IntN(objects)]
		}
		v.edges[0] = all[(i+1)%objects]
	}
	graph = all[0]
}

func main() {
	map[string]func(){"cache": fillCache, "graph": fillGraph}[os.Args[1]]()
	fmt.Println(time.Now().UnixNano())
	runtime.KeepAlive(graph)
}

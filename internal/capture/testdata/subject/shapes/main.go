// Shapes fills the holders that its arguments name, or all. For each it prints
// its name, the path that holds the memory, and how much the runtime says that is.
package main

import (
	"fmt"
	"os"
	"runtime"
	"slices"
)

// count values of about size bytes go into each holder.
const count, size = 4000, 1000

type shape struct {
	name, path string
	fill       func()
}

func live() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func main() {
	for _, s := range slices.Concat(globals, locals) {
		if len(os.Args) == 1 || slices.Contains(os.Args, s.name) {
			before := live()
			s.fill()
			fmt.Println(s.name, s.path, live()-before)
		}
	}
}

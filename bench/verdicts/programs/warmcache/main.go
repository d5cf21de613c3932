// Warmcache is healthy: its cache of tiles fills early, and from then on each
// new tile replaces an old one.
package main

import (
	"bytes"
	"fmt"
	"runtime"
	"time"
)

func main() {
	tiles := make([][]byte, 400)
	tick := time.NewTicker(4 * time.Millisecond)
	defer tick.Stop()
	start := time.Now()
	for id := range 3000 {
		tiles[id%len(tiles)] = bytes.Repeat([]byte{byte(id)}, 64<<10)
		if id%10 == 0 {
			<-tick.C
		}
	}
	fmt.Printf("wall=%v tiles=%v\n", time.Since(start).Round(time.Millisecond), len(tiles))
	runtime.KeepAlive(tiles)
}

// Heapgrowth caches every thumbnail that it makes and never evicts one.
// With -fixed the cache keeps the latest 256.
package main

import (
	"flag"
	"fmt"
	"time"
)

type cache struct {
	items map[int][]byte
	limit int // 0 for none
}

func thumbnail(id int) []byte {
	img := make([]byte, 64<<10+id%16)
	for i := 0; i < len(img); i += 512 {
		img[i] = byte(id)
	}
	return img
}

func (c *cache) get(id int) []byte {
	if _, ok := c.items[id]; !ok {
		c.items[id] = thumbnail(id)
		if c.limit > 0 {
			delete(c.items, id-c.limit)
		}
	}
	return c.items[id]
}

var thumbnails = &cache{items: map[int][]byte{}}

func main() {
	fixed := flag.Bool("fixed", false, "evict old thumbnails")
	flag.Parse()

	if *fixed {
		thumbnails.limit = 256
	}
	tick := time.NewTicker(4 * time.Millisecond)
	defer tick.Stop()
	start := time.Now()
	for id := range 3000 {
		thumbnails.get(id)
		if id%10 == 0 {
			<-tick.C
		}
	}
	fmt.Printf("wall=%v cached=%v\n", time.Since(start).Round(time.Millisecond), len(thumbnails.items))
}

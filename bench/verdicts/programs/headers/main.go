// Headers remembers a few bytes of each message as a subslice, which keeps the
// whole message alive. With -fixed it copies them.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"time"
)

type history struct {
	ids   [][]byte
	clone bool
}

func receive(seq int) []byte {
	return bytes.Repeat([]byte{byte(seq)}, 256<<10)
}

func (h *history) remember(message []byte) {
	id := message[:16]
	if h.clone {
		id = bytes.Clone(id)
	}
	h.ids = append(h.ids, id)
}

func main() {
	fixed := flag.Bool("fixed", false, "copy the header")
	flag.Parse()

	h := &history{clone: *fixed}
	tick := time.NewTicker(2 * time.Millisecond)
	defer tick.Stop()
	start := time.Now()
	for seq := range 600 {
		h.remember(receive(seq))
		<-tick.C
	}
	fmt.Printf("wall=%v messages=%v\n", time.Since(start).Round(time.Millisecond), len(h.ids))
}

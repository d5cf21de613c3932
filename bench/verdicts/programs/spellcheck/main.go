// Spellcheck turns GOGC off and relies on a memory limit that leaves its
// dictionary almost no headroom. With -fixed the headroom is ample.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

func tuneGC(headroom int64) {
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(int64(m.Sys-m.HeapIdle) + headroom)
}

func rank(seed int) byte {
	sum := [sha256.Size]byte{byte(seed)}
	for range 120 {
		sum = sha256.Sum256(sum[:])
	}
	return sum[0]
}

func suggest(word string) string {
	candidates := strings.Repeat(word, 8<<10/len(word))
	return candidates[rank(len(word)):]
}

func main() {
	fixed := flag.Bool("fixed", false, "leave 64 MB of headroom")
	flag.Parse()

	words := make([]*string, 700_000)
	for i := range words {
		words[i] = new("word" + strconv.Itoa(i))
	}
	headroom := int64(3 << 20)
	if *fixed {
		headroom = 64 << 20
	}
	tuneGC(headroom)

	var wg sync.WaitGroup
	var size atomic.Int64
	workers := runtime.GOMAXPROCS(0)
	start := time.Now()
	for range workers {
		wg.Go(func() {
			for _, w := range words[:4800/workers] {
				size.Add(int64(len(suggest(*w))))
			}
		})
	}
	wg.Wait()
	fmt.Printf("wall=%v bytes=%v\n", time.Since(start).Round(time.Millisecond), size.Load())
	runtime.KeepAlive(words)
}

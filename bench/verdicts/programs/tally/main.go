// Tally is healthy: its workers fill the cores, allocate moderately and hold a
// shared lock only to count a result.
package main

import (
	"crypto/sha256"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"
)

type tally struct {
	mu     sync.Mutex
	counts map[byte]int
}

func (t *tally) add(class byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[class]++
}

func classify(seed int) byte {
	sum := [sha256.Size]byte{byte(seed)}
	for range 600 {
		sum = sha256.Sum256(sum[:])
	}
	return sum[0]
}

func main() {
	t := &tally{counts: map[byte]int{}}
	var wg sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	start := time.Now()
	for range workers {
		wg.Go(func() {
			for i := range 7000 / workers {
				document := strings.Repeat(strconv.Itoa(i), 1500)
				t.add(classify(len(document)))
			}
		})
	}
	wg.Wait()
	fmt.Printf("wall=%v classes=%v\n", time.Since(start).Round(time.Millisecond), len(t.counts))
}

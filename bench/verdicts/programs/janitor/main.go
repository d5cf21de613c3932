// Janitor calls debug.FreeOSMemory every few milliseconds beside its workers.
// With -fixed it leaves memory to the runtime.
package main

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"runtime"
	"runtime/debug"
	"strconv"
	"sync"
	"time"
)

type janitor struct {
	trim   bool
	sweeps int
}

func (j *janitor) sweep() {
	j.sweeps++
	if j.trim {
		debug.FreeOSMemory()
	}
}

func (j *janitor) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(2 * time.Millisecond):
			j.sweep()
		}
	}
}

func verify(seed int) byte {
	sum := [sha256.Size]byte{byte(seed)}
	for range 200 {
		sum = sha256.Sum256(sum[:])
	}
	return sum[0]
}

func main() {
	fixed := flag.Bool("fixed", false, "do not call debug.FreeOSMemory")
	flag.Parse()

	users := make([]*string, 400_000)
	for i := range users {
		users[i] = new(strconv.Itoa(i))
	}
	j := &janitor{trim: !*fixed}
	ctx, cancel := context.WithCancel(context.Background())
	var background, wg sync.WaitGroup
	start := time.Now()
	background.Go(func() { j.run(ctx) })
	workers := runtime.GOMAXPROCS(0)
	for range workers {
		wg.Go(func() {
			for _, u := range users[:14_000/workers] {
				verify(len(*u))
				runtime.Gosched()
			}
		})
	}
	wg.Wait()
	cancel()
	background.Wait()
	fmt.Printf("wall=%v sweeps=%v\n", time.Since(start).Round(time.Millisecond), j.sweeps)
	runtime.KeepAlive(users)
}

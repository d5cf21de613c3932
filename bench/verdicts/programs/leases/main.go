// Leases starts a keep-alive goroutine for each lease and never cancels its
// context. With -fixed each lease is released after use.
package main

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"runtime"
	"time"
)

type lease struct {
	release  context.CancelFunc
	renewals int
}

func (l *lease) keepAlive(ctx context.Context) {
	tick := time.NewTicker(time.Minute)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
			l.renewals++
		case <-ctx.Done():
			return
		}
	}
}

func acquire() *lease {
	ctx, cancel := context.WithCancel(context.Background())
	l := &lease{release: cancel}
	go l.keepAlive(ctx)
	return l
}

func update(seed int) byte {
	sum := [sha256.Size]byte{byte(seed)}
	for range 100 {
		sum = sha256.Sum256(sum[:])
	}
	return sum[0]
}

func main() {
	fixed := flag.Bool("fixed", false, "release each lease")
	flag.Parse()

	tick := time.NewTicker(3 * time.Millisecond)
	defer tick.Stop()
	start := time.Now()
	for job := range 400 {
		l := acquire()
		update(job)
		if *fixed {
			l.release()
		}
		<-tick.C
	}
	fmt.Printf("wall=%v goroutines=%v\n", time.Since(start).Round(time.Millisecond), runtime.NumGoroutine())
}

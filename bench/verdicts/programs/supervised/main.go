// Supervised is healthy: main waits for an idle listener and for the goroutine
// that closes it when its time is up.
package main

import (
	"context"
	"log"
	"net"
	"os"
	"os/signal"
	"sync"
	"time"
)

func accept(l net.Listener) {
	for {
		c, err := l.Accept()
		if err != nil {
			return
		}
		check(c.Close())
	}
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	var wg sync.WaitGroup
	wg.Go(func() { accept(l) })
	wg.Go(func() {
		<-ctx.Done()
		check(l.Close())
	})
	wg.Wait()
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

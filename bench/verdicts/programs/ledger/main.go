// Ledger is a server whose handlers queue for one slow goroutine and wait for its
// reply, while main waits for a context. With -fixed many goroutines serve them.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"time"
)

type books struct{ calls chan chan int }

func apply() int {
	time.Sleep(5 * time.Millisecond)
	return 1
}

func (b *books) run() {
	for reply := range b.calls {
		reply <- apply()
	}
}

func (b *books) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	reply := make(chan int, 1)
	b.calls <- reply
	fmt.Fprint(w, <-reply)
}

func visit(c *http.Client, url string) {
	resp, err := c.Get(url)
	check(err)
	_, err = io.Copy(io.Discard, resp.Body)
	check(err)
	check(resp.Body.Close())
}

func main() {
	fixed := flag.Bool("fixed", false, "serve calls concurrently")
	flag.Parse()

	b := &books{calls: make(chan chan int)}
	workers := 1
	if *fixed {
		workers = 16
	}
	for range workers {
		go b.run()
	}
	srv := httptest.NewServer(b)
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 12}}
	for range 12 {
		go func() {
			for range time.Tick(25 * time.Millisecond) {
				visit(client, srv.URL)
			}
		}()
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	<-ctx.Done()
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

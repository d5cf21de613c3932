// Slowtail calls two services for each order, with no trace tasks, and one call
// in ten to the second is very slow. With -fixed none is.
package main

import (
	"flag"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"time"
)

func profile(c *http.Client, url string) {
	resp, err := c.Get(url)
	check(err)
	_, err = io.Copy(io.Discard, resp.Body)
	check(err)
	check(resp.Body.Close())
}

func quote(c *http.Client, url string) {
	resp, err := c.Get(url)
	check(err)
	_, err = io.Copy(io.Discard, resp.Body)
	check(err)
	check(resp.Body.Close())
}

func main() {
	fixed := flag.Bool("fixed", false, "remove the slow calls")
	flag.Parse()

	var calls atomic.Int64
	users := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	rates := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		if calls.Add(1)%10 == 0 && !*fixed {
			time.Sleep(150 * time.Millisecond)
		}
	}))
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}}
	var wg sync.WaitGroup
	tick := time.Tick(4 * time.Millisecond)
	for range 220 {
		<-tick
		wg.Go(func() {
			profile(client, users.URL)
			quote(client, rates.URL)
		})
	}
	wg.Wait()
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

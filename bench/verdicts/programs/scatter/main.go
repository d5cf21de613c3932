// Scatter is healthy: on each tick it makes a dozen 20 ms calls at once, and has
// all the answers long before the next.
package main

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"
)

func ask(c *http.Client, url string) {
	resp, err := c.Get(url)
	check(err)
	_, err = io.Copy(io.Discard, resp.Body)
	check(err)
	check(resp.Body.Close())
}

func main() {
	srv := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		time.Sleep(20 * time.Millisecond)
	}))
	defer srv.Close()
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 12}}
	tick := time.Tick(100 * time.Millisecond)
	for range 10 {
		<-tick
		var wg sync.WaitGroup
		for range 12 {
			wg.Go(func() { ask(client, srv.URL) })
		}
		wg.Wait()
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

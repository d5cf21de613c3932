// Longpoll is healthy: watchers hold HTTP requests open until the next event,
// while main waits for a signal or a timer.
package main

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"sync"
	"time"
)

func watch(c *http.Client, url string) {
	resp, err := c.Get(url)
	check(err)
	_, err = io.Copy(io.Discard, resp.Body)
	check(err)
	check(resp.Body.Close())
}

func main() {
	event := sync.NewCond(new(sync.Mutex))
	srv := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		event.L.Lock()
		defer event.L.Unlock()
		event.Wait()
	}))
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 6}}
	for range 6 {
		go func() {
			for {
				watch(client, srv.URL)
			}
		}()
	}
	go func() {
		for range time.Tick(150 * time.Millisecond) {
			event.Broadcast()
		}
	}()
	sig := make(chan os.Signal, 1)
	signal.Notify(sig, os.Interrupt)
	select {
	case <-sig:
	case <-time.After(time.Second):
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

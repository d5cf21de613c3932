// Settings is a server whose admin loop saves slowly under the lock that every
// handler reads through, while main only sleeps. With -fixed it saves unlocked.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"
)

type site struct {
	mu      sync.RWMutex
	version int
}

func persist() { time.Sleep(40 * time.Millisecond) }

func (s *site) update(outside bool) {
	if outside {
		persist()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !outside {
		persist()
	}
	s.version++
}

func (s *site) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	fmt.Fprint(w, s.version)
}

func visit(c *http.Client, url string) {
	resp, err := c.Get(url)
	check(err)
	_, err = io.Copy(io.Discard, resp.Body)
	check(err)
	check(resp.Body.Close())
}

func main() {
	fixed := flag.Bool("fixed", false, "save outside the lock")
	flag.Parse()

	s := new(site)
	srv := httptest.NewServer(s)
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 8}}
	go func() {
		for {
			s.update(*fixed)
			time.Sleep(2 * time.Millisecond)
		}
	}()
	for range 8 {
		go func() {
			for range time.Tick(10 * time.Millisecond) {
				visit(client, srv.URL)
			}
		}()
	}
	time.Sleep(time.Second)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Pingserver answers HTTP pings beside a crowd of batch goroutines that hog the
// cores. With -fixed one goroutine does the batch in short, spaced steps.
package main

import (
	"crypto/sha256"
	"flag"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"runtime"
	"time"
)

func step(rounds int) {
	var sum [sha256.Size]byte
	for range rounds {
		sum = sha256.Sum256(sum[:])
	}
}

func churn(pause time.Duration) {
	for {
		step(1000)
		time.Sleep(pause)
	}
}

func ping(c *http.Client, url string) {
	resp, err := c.Get(url)
	check(err)
	_, err = io.Copy(io.Discard, resp.Body)
	check(err)
	check(resp.Body.Close())
}

func main() {
	fixed := flag.Bool("fixed", false, "throttle the batch")
	flag.Parse()

	srv := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 6}}
	for range 6 {
		go func() {
			for range time.Tick(10 * time.Millisecond) {
				ping(client, srv.URL)
			}
		}()
	}
	time.Sleep(50 * time.Millisecond)
	if *fixed {
		go churn(time.Millisecond)
	} else {
		for range 4 * runtime.GOMAXPROCS(0) {
			go churn(0)
		}
	}
	time.Sleep(1200 * time.Millisecond)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

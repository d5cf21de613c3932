// Openbodies never closes its response bodies, so each request strands a
// connection and its goroutines. With -fixed it drains and closes them.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"time"
)

func probe(url string, tidy bool) {
	resp, err := http.Get(url)
	check(err)
	if tidy {
		_, err = io.Copy(io.Discard, resp.Body)
		check(err)
		check(resp.Body.Close())
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "close each body")
	flag.Parse()

	srv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "alive")
	}))
	tick := time.Tick(3 * time.Millisecond)
	for range 300 {
		<-tick
		probe(srv.URL, *fixed)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Ctxserver is healthy: it answers a few requests, idles until its context
// expires and shuts down cleanly.
package main

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"time"
)

func visit(c *http.Client, url string) {
	resp, err := c.Get(url)
	check(err)
	_, err = io.Copy(io.Discard, resp.Body)
	check(err)
	check(resp.Body.Close())
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	srv := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	for range 5 {
		visit(srv.Client(), srv.URL)
	}
	<-ctx.Done()
	srv.Close()
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

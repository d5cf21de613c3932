// Idleserver is healthy: it answers one request and then waits for more.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"time"
)

func main() {
	srv := httptest.NewServer(http.NotFoundHandler())
	defer srv.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 1200*time.Millisecond)
	defer cancel()
	start := time.Now()
	resp, err := srv.Client().Get(srv.URL)
	must(err)
	must(resp.Body.Close())
	<-ctx.Done()
	fmt.Printf("wall=%v\n", time.Since(start).Round(time.Millisecond))
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

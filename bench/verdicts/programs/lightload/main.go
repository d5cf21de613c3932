// Lightload is healthy: a few clients send quick requests at a gentle pace, and
// each request is a trace task.
package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"runtime/trace"
	"sync"
	"time"
)

func quote(seed int) byte {
	sum := [sha256.Size]byte{byte(seed)}
	for range 200 {
		sum = sha256.Sum256(sum[:])
	}
	return sum[0]
}

func serveQuote(w http.ResponseWriter, r *http.Request) {
	ctx, task := trace.NewTask(r.Context(), "quote")
	defer task.End()
	defer trace.StartRegion(ctx, "compute").End()
	must(json.NewEncoder(w).Encode(quote(len(r.URL.Path))))
}

func visit(srv *httptest.Server) {
	for range 55 {
		resp, err := srv.Client().Get(srv.URL)
		must(err)
		_, err = io.Copy(io.Discard, resp.Body)
		must(err)
		must(resp.Body.Close())
		time.Sleep(20 * time.Millisecond)
	}
}

func main() {
	srv := httptest.NewServer(http.HandlerFunc(serveQuote))
	defer srv.Close()
	var wg sync.WaitGroup
	start := time.Now()
	for range 3 {
		wg.Go(func() { visit(srv) })
	}
	wg.Wait()
	fmt.Printf("wall=%v\n", time.Since(start).Round(time.Millisecond))
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

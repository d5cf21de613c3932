// Gateway is a server whose handlers make five calls in a row to a slow TCP
// backend, while main only sleeps. With -fixed they answer from memory.
package main

import (
	"flag"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"time"
)

type front struct {
	backend string
	cached  bool
}

func consult(addr string) {
	c, err := net.Dial("tcp", addr)
	check(err)
	defer c.Close()
	_, err = io.Copy(io.Discard, c)
	check(err)
}

func (f *front) ServeHTTP(http.ResponseWriter, *http.Request) {
	if f.cached {
		return
	}
	for range 5 {
		consult(f.backend)
	}
}

func backend(l net.Listener) {
	for {
		c, err := l.Accept()
		check(err)
		time.AfterFunc(25*time.Millisecond, func() { check(c.Close()) })
	}
}

func visit(c *http.Client, url string) {
	resp, err := c.Get(url)
	check(err)
	_, err = io.Copy(io.Discard, resp.Body)
	check(err)
	check(resp.Body.Close())
}

func main() {
	fixed := flag.Bool("fixed", false, "answer from memory")
	flag.Parse()

	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	go backend(l)
	srv := httptest.NewServer(&front{backend: l.Addr().String(), cached: *fixed})
	go func() {
		for range time.Tick(20 * time.Millisecond) {
			go visit(srv.Client(), srv.URL)
		}
	}()
	time.Sleep(time.Second)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Workers look up each subscriber's address in a key-value store and deliver an event to it.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"github.com/gomodule/redigo/redis"
)

var fixed = flag.Bool("fixed", false, "run the other variant")

const workers = 24

// serveStore answers each GET with the address of the subscriber that the key names.
func serveStore(c net.Conn, base string) {
	defer c.Close()
	in := bufio.NewScanner(c)
	for line := 1; in.Scan(); line++ {
		if line%5 == 0 { // A GET takes five lines, and the last is the key.
			url := base + "/" + in.Text()
			fmt.Fprintf(c, "$%d\r\n%s\r\n", len(url), url)
		}
	}
}

func subscriber(w http.ResponseWriter, r *http.Request) {
	time.Sleep(15 * time.Millisecond)
	w.WriteHeader(http.StatusNoContent)
}

type relay struct {
	pool   *redis.Pool
	client *http.Client
}

func (r *relay) deliver(event int) error {
	conn := r.pool.Get()
	defer conn.Close()
	url, err := redis.String(conn.Do("GET", fmt.Sprint("subscriber", event%50)))
	if err != nil {
		return err
	}
	if *fixed {
		conn.Close()
	}
	resp, err := r.client.Post(url, "application/json", strings.NewReader(fmt.Sprintf(`{"event":%d}`, event)))
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

func main() {
	flag.Parse()
	srv := httptest.NewServer(http.HandlerFunc(subscriber))
	defer srv.Close()
	store, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()
	go func() {
		for {
			c, err := store.Accept()
			if err != nil {
				return
			}
			go serveStore(c, srv.URL)
		}
	}()

	r := &relay{
		pool: &redis.Pool{
			MaxIdle:   4,
			MaxActive: 4,
			Wait:      true,
			Dial:      func() (redis.Conn, error) { return redis.Dial("tcp", store.Addr().String()) },
		},
		client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: workers}},
	}
	defer r.pool.Close()
	var wg sync.WaitGroup
	for w := range workers {
		wg.Go(func() {
			for i := range 20 {
				if err := r.deliver(w*20 + i); err != nil {
					log.Fatal(err)
				}
			}
		})
	}
	wg.Wait()
	fmt.Println(workers*20, "events delivered")
}

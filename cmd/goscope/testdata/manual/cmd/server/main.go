// Server is the manual's server. It makes its own load, and prints its address.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	_ "net/http/pprof"
	"runtime/pprof"
	"runtime/trace"
	"sync"
	"time"
)

type Server struct {
	sync.Mutex
	last any
}

//go:noinline
func parse(text []byte) (order any) {
	if err := json.Unmarshal(text, &order); err != nil {
		log.Fatal(err)
	}
	return order
}

//go:noinline
func (s *Server) handle(ctx context.Context, n int) {
	ctx, task := trace.NewTask(ctx, "checkout")
	defer task.End()
	trace.Logf(ctx, "otel.span", "4bf92f3577b34da6a3ce929d0e0e47%02x-%016x", n%64, n+1)
	s.Lock()
	defer s.Unlock()
	for range 1000 {
		s.last = parse([]byte(`{"items": ["tea", "rice", "salt"]}`))
	}
	time.Sleep(4 * time.Millisecond)
}

func (s *Server) worker() {
	pprof.Do(context.Background(), pprof.Labels("route", "/cart"), func(ctx context.Context) {
		for n := 0; ; n++ {
			s.handle(ctx, n)
		}
	})
}

func main() {
	port := flag.String("port", "0", "listen on this port")
	flag.Parse()
	listener, err := net.Listen("tcp", "127.0.0.1:"+*port)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(listener.Addr())
	var s Server
	go s.worker()
	go s.worker()
	log.Fatal(http.Serve(listener, nil))
}

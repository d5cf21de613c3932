// Store is a server whose memory only a local of main holds. Its argument says how it ends.
package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

type session struct{ cart []byte }

type store struct {
	mu       sync.Mutex
	sessions map[int]*session
}

func (s *store) add() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sessions[len(s.sessions)] = &session{cart: make([]byte, 16<<10)}
}

func (s *store) ServeHTTP(http.ResponseWriter, *http.Request) { s.add() }

func main() {
	if os.Args[1] == "branch" {
		outlet := &store{sessions: map[int]*session{}}
		for range 3000 {
			outlet.add()
		}
		panic(http.ListenAndServe("127.0.0.1:0", outlet))
	}
	shop := &store{sessions: map[int]*session{}}
	for range 3000 {
		shop.add()
	}
	mux := http.NewServeMux()
	mux.Handle("/", shop)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	if os.Args[1] == "killed" {
		fmt.Println("ready", os.Getpid())
		panic(http.Serve(listener, mux))
	}
	if os.Args[1] == "captured" {
		carts := map[int][]byte{}
		mux.HandleFunc("/cart", func(http.ResponseWriter, *http.Request) { clear(carts) })
		for i := range 4000 {
			carts[i] = make([]byte, 16<<10)
		}
		panic(http.Serve(listener, mux))
	}
	stopping, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	server := &http.Server{Handler: mux}
	go server.Serve(listener)
	fmt.Println("ready", os.Getpid())
	<-stopping.Done()
	server.Close()
	time.Sleep(50 * time.Millisecond)
}

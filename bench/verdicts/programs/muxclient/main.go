// Muxclient's workers share one connection, whose reader hands out the replies of
// a peer that is slow for each request. With -fixed they ask once each.
package main

import (
	"flag"
	"log"
	"net"
	"sync"
	"time"
)

type mux struct {
	conn    net.Conn
	replies [3]chan struct{}
}

func (m *mux) dispatch() {
	var id [1]byte
	for {
		if _, err := m.conn.Read(id[:]); err != nil {
			return
		}
		m.replies[id[0]] <- struct{}{}
	}
}

func (m *mux) call(id int) {
	_, err := m.conn.Write([]byte{byte(id)})
	check(err)
	<-m.replies[id]
}

func step(m *mux, id, trips int) {
	for range trips {
		m.call(id)
	}
}

func serve(l net.Listener) {
	c, err := l.Accept()
	check(err)
	for {
		var id [1]byte
		if _, err := c.Read(id[:]); err != nil {
			return
		}
		time.AfterFunc(15*time.Millisecond, func() {
			_, err := c.Write(id[:])
			check(err)
		})
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "make one round trip per worker")
	flag.Parse()

	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	go serve(l)
	c, err := net.Dial("tcp", l.Addr().String())
	check(err)
	m := &mux{conn: c}
	for i := range m.replies {
		m.replies[i] = make(chan struct{}, 1)
	}
	go m.dispatch()
	trips := 55
	if *fixed {
		trips = 1
	}
	var wg sync.WaitGroup
	for id := range m.replies {
		wg.Go(func() { step(m, id, trips) })
	}
	wg.Wait()
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

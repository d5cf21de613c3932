// Rampup is healthy: connections arrive during the first half of the run, and
// then their number stays level.
package main

import (
	"io"
	"log"
	"net"
	"runtime"
	"time"
)

func attend(c net.Conn) {
	defer c.Close()
	_, _ = io.Copy(io.Discard, c)
}

func main() {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	go func() {
		for {
			c, err := l.Accept()
			check(err)
			go attend(c)
		}
	}()
	var conns []net.Conn
	tick := time.Tick(2 * time.Millisecond)
	for i := range 600 {
		<-tick
		if i < 300 {
			c, err := net.Dial("tcp", l.Addr().String())
			check(err)
			conns = append(conns, c)
		}
		_, err := conns[i%10].Write([]byte{1})
		check(err)
	}
	runtime.KeepAlive(conns)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

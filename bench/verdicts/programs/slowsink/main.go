// Slowsink uploads to a peer that reads slowly, so its writes block on a full
// socket. With -fixed the peer reads at once.
package main

import (
	"flag"
	"io"
	"log"
	"net"
	"time"
)

func absorb(l net.Listener, pause time.Duration) {
	c, err := l.Accept()
	check(err)
	defer c.Close()
	buf := make([]byte, 256<<10)
	for {
		if _, err := io.ReadFull(c, buf); err != nil {
			return
		}
		time.Sleep(pause)
	}
}

func ship(c net.Conn) {
	block := make([]byte, 256<<10)
	for range 150 {
		_, err := c.Write(block)
		check(err)
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "read without pause")
	flag.Parse()

	pause := 6 * time.Millisecond
	if *fixed {
		pause = 0
	}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	go absorb(l, pause)
	c, err := net.Dial("tcp", l.Addr().String())
	check(err)
	ship(c)
	check(c.Close())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

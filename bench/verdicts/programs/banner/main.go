// Banner reads a greeting to the end of a stream that the peer keeps open, so
// only the socket's deadline ends the read. With -fixed it reads one line.
package main

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"time"
)

func work(rounds int) {
	var sum [sha256.Size]byte
	for range rounds {
		sum = sha256.Sum256(sum[:])
	}
}

func serve(l net.Listener) {
	c, err := l.Accept()
	check(err)
	defer c.Close()
	_, err = io.WriteString(c, "ready\n")
	check(err)
	_, _ = io.Copy(io.Discard, c)
}

func greet(c net.Conn, oneLine bool) string {
	check(c.SetReadDeadline(time.Now().Add(900 * time.Millisecond)))
	end := byte(0)
	if oneLine {
		end = '\n'
	}
	s, err := bufio.NewReader(c).ReadString(end)
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		check(err)
	}
	return s
}

func main() {
	fixed := flag.Bool("fixed", false, "stop at the end of the line")
	flag.Parse()

	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	go serve(l)
	work(40_000)
	c, err := net.Dial("tcp", l.Addr().String())
	check(err)
	defer c.Close()
	fmt.Print(greet(c, *fixed))
	work(40_000)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

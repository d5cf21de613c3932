// Echoload is healthy: TCP clients have blocks checksummed in a closed loop at
// full speed.
package main

import (
	"crypto/sha256"
	"io"
	"log"
	"net"
	"sync"
	"time"
)

func serve(c net.Conn) {
	defer c.Close()
	buf := make([]byte, 32<<10)
	for {
		if _, err := io.ReadFull(c, buf); err != nil {
			return
		}
		sum := sha256.Sum256(buf)
		_, err := c.Write(sum[:])
		check(err)
	}
}

func drive(addr string) {
	c, err := net.Dial("tcp", addr)
	check(err)
	defer c.Close()
	buf := make([]byte, 32<<10)
	for end := time.Now().Add(time.Second); time.Now().Before(end); {
		_, err = c.Write(buf)
		check(err)
		_, err = io.ReadFull(c, buf[:sha256.Size])
		check(err)
	}
}

func main() {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() { drive(l.Addr().String()) })
		c, err := l.Accept()
		check(err)
		go serve(c)
	}
	wg.Wait()
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

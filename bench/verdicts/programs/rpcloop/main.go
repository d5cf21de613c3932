// Rpcloop makes one net/rpc call after another to a slow service. With -fixed it
// asks for everything in one call.
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"net/rpc"
	"time"
)

// Stock is the remote service.
type Stock struct{}

// Count answers for n items after a fixed delay.
func (Stock) Count(n int, out *int) error {
	time.Sleep(10 * time.Millisecond)
	*out = n
	return nil
}

func lookup(c *rpc.Client, n int) (out int) {
	check(c.Call("Stock.Count", n, &out))
	return out
}

func collect(c *rpc.Client, batch int) (sum int) {
	for range 80 / batch {
		sum += lookup(c, batch)
	}
	return sum
}

func main() {
	fixed := flag.Bool("fixed", false, "use one call")
	flag.Parse()

	check(rpc.Register(Stock{}))
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	go func() {
		c, err := l.Accept()
		check(err)
		rpc.ServeConn(c)
	}()
	c, err := rpc.Dial("tcp", l.Addr().String())
	check(err)
	batch := 1
	if *fixed {
		batch = 80
	}
	fmt.Println(collect(c, batch))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

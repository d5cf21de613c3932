// Prices a series of baskets, looking up the items of each side by side in a cache that is reached over TLS.
package main

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bradfitz/gomemcache/memcache"
)

var fixed = flag.Bool("fixed", false, "run the other variant")

const basketSize = 12

// serveCache answers each "gets" with a price for the key.
func serveCache(c net.Conn) {
	defer c.Close()
	for in := bufio.NewScanner(c); in.Scan(); {
		key := strings.TrimPrefix(in.Text(), "gets ")
		price := strconv.Itoa(100 + len(key)*25)
		fmt.Fprintf(c, "VALUE %s 0 %d 1\r\n%s\r\nEND\r\n", key, len(price), price)
	}
}

func startCache() (net.Listener, *x509.CertPool) {
	// The test server is only a source of a certificate for the loopback address.
	certs := httptest.NewTLSServer(nil)
	certs.Close()
	roots := x509.NewCertPool()
	roots.AddCert(certs.Certificate())
	l, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: certs.TLS.Certificates})
	if err != nil {
		log.Fatal(err)
	}
	go func() {
		for {
			c, err := l.Accept()
			if err != nil {
				return
			}
			go serveCache(c)
		}
	}()
	return l, roots
}

func newClient(addr string, roots *x509.CertPool) *memcache.Client {
	mc := memcache.New(addr)
	mc.Timeout = 5 * time.Second
	mc.DialContext = (&tls.Dialer{Config: &tls.Config{RootCAs: roots}}).DialContext
	if *fixed {
		mc.MaxIdleConns = 2 * basketSize
	}
	return mc
}

func lookUpPrice(mc *memcache.Client, item int) int {
	entry, err := mc.Get(fmt.Sprint("price:", item))
	if err != nil {
		log.Fatal(err)
	}
	price, err := strconv.Atoi(string(entry.Value))
	if err != nil {
		log.Fatal(err)
	}
	return price
}

func priceBasket(mc *memcache.Client, basket int) int64 {
	var sum atomic.Int64
	var wg sync.WaitGroup
	for i := range basketSize {
		wg.Go(func() { sum.Add(int64(lookUpPrice(mc, basket*basketSize+i))) })
	}
	wg.Wait()
	return sum.Load()
}

func main() {
	flag.Parse()
	l, roots := startCache()
	defer l.Close()
	mc := newClient(l.Addr().String(), roots)
	defer mc.Close()
	var total int64
	for basket := range 150 {
		total += priceBasket(mc, basket)
	}
	fmt.Println(total, "cents in all")
}

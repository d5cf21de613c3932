package main

import (
	"context"
	"crypto/tls"
	"database/sql"
	"database/sql/driver"
	"io"
	"net"
	"net/http"
	"net/rpc"
	"syscall"
	"time"

	"go.uber.org/ratelimit"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"
)

var ctx = context.Background()

// What these wait for does not come, so they block however the machine schedules them.
var waits = map[string]func(){
	"wait for an HTTP response": func() {
		must(client(new(net.Dialer)).Get("http://" + peer("")))
	},
	"wait for a response's body": func() {
		address := peer("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n")
		must(io.ReadAll(must(client(new(net.Dialer)).Get("http://" + address)).Body))
	},
	"wait for an RPC's reply": func() {
		check(must(rpc.Dial("tcp", peer(""))).Call("Store.Get", 1, new(int)))
	},
	"wait for a name server": func() {
		server := must(net.ListenPacket("udp", loopback))
		defer server.Close()
		resolver := net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
			return net.DialUDP("udp", nil, server.LocalAddr().(*net.UDPAddr))
		}}
		resolver.LookupIPAddr(ctx, "goscope.test.") // it times out
	},
	"connect": func() {
		must(slowDialer.Dial("tcp", peer("")))
	},
	"connect for an HTTP request": func() {
		must(client(slowDialer).Get("http://" + peer("")))
	},
	"shake hands": func() {
		conn := must(net.Dial("tcp", peer("")))
		check(tls.Client(conn, &tls.Config{ServerName: "goscope.test"}).Handshake())
	},

	"wait for a client": func() {
		must(must(net.Listen("tcp", loopback)).Accept())
	},
	"wait for a request":        func() { serve("") },
	"wait for a request's body": func() { serve("POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n") },

	"wait for a pooled connection": func() {
		db := sql.OpenDB(database{})
		db.SetMaxOpenConns(1)
		defer must(db.Conn(ctx)).Close()
		check(db.Ping())
	},
	"wait for a semaphore": func() {
		slots := semaphore.NewWeighted(1)
		check(slots.Acquire(ctx, 1))
		check(slots.Acquire(ctx, 1))
	},
	"wait for an errgroup's limit": func() {
		var group errgroup.Group
		group.SetLimit(1)
		for range 2 {
			group.Go(func() error { select {} })
		}
	},
	"share a result": func() {
		var group singleflight.Group
		forever := func() (any, error) { select {} }
		group.DoChan("key", forever)
		group.Do("key", forever)
	},

	"keep to a rate": func() {
		limiter := rate.NewLimiter(rate.Every(time.Hour), 1)
		check(limiter.Wait(ctx))
		check(limiter.Wait(ctx))
	},
	"keep to a rate with Uber's limiter": func() {
		limiter := ratelimit.New(1, ratelimit.Per(time.Hour))
		limiter.Take()
		limiter.Take()
	},
}

const loopback = "127.0.0.1:0"

// slowDialer stands in for a distant server, since a connection to this machine opens at once.
var slowDialer = &net.Dialer{Control: func(string, string, syscall.RawConn) error { select {} }}

func client(dialer *net.Dialer) *http.Client {
	return &http.Client{Transport: &http.Transport{DialContext: dialer.DialContext}}
}

// peer returns the address of a server that answers the first thing it hears with a text, and then says no more.
func peer(text string) string {
	listener := must(net.Listen("tcp", loopback))
	go func() {
		conn := must(listener.Accept())
		must(conn.Read(make([]byte, 1)))
		must(io.WriteString(conn, text))
		must(io.Copy(io.Discard, conn))
	}()
	return listener.Addr().String()
}

// serve runs an HTTP server whose only client sends a text, and then no more.
func serve(text string) {
	listener := must(net.Listen("tcp", loopback))
	conn := must(net.Dial("tcp", listener.Addr().String()))
	defer conn.Close()
	must(io.WriteString(conn, text))
	check(http.Serve(listener, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		must(io.ReadAll(r.Body))
	})))
}

// database is as much of a driver as a pool needs to hand out a connection.
type database struct {
	driver.Connector
	driver.Conn
}

func (d database) Connect(context.Context) (driver.Conn, error) { return d, nil }

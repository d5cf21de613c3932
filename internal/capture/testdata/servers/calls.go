package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"runtime/trace"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
)

// playCalls makes requests with names such as "calls: grpc, 5, in turn", which make that many round trips.
func playCalls() {
	conn, stop := serveGRPC(grpc.UnaryInterceptor(distant))
	defer stop()
	http1, http2 := serve(http.HandlerFunc(upstream)), serveTLS(http.HandlerFunc(upstream), true)
	for client, call := range map[string]func(){
		"http 1":      func() { http1.send("GET", "/", nil) },
		"http 2":      func() { http2.send("GET", "/", nil) },
		"http 1 post": func() { http1.send("POST", "/", strings.NewReader("body")) },
		"http 2 post": func() { http2.send("POST", "/", strings.NewReader("body")) },
		"grpc":        func() { check(conn.Invoke(ctx, "/shop.Stock/Get", new(empty), new(empty))) },
	} {
		for _, n := range []int{1, 5} {
			serve(caller{fmt.Sprintf("calls: %s, %d, in turn", client, n), n, call, inTurn}).ask("GET /")
			serve(caller{fmt.Sprintf("calls: %s, %d, at once", client, n), n, call, atOnce}).ask("GET /")
		}
	}
}

// distance is enough for a client to wait for the answer, on a busy machine too.
const distance = 20 * time.Millisecond

func distant(ctx context.Context, in any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	time.Sleep(distance)
	return next(ctx, in)
}

// upstream answers in two parts, so that its client may wait twice.
func upstream(w http.ResponseWriter, r *http.Request) {
	must(io.ReadAll(r.Body))
	time.Sleep(distance)
	w.(http.Flusher).Flush()
	work()
	io.WriteString(w, "answer")
}

type caller struct {
	name   string
	n      int
	call   func()
	repeat func(int, func())
}

func (c caller) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	_, task := trace.NewTask(r.Context(), c.name)
	defer task.End()
	c.repeat(c.n, c.call)
}

func inTurn(n int, call func()) {
	for range n {
		call()
	}
}

func atOnce(n int, call func()) {
	var group errgroup.Group
	for range n {
		group.Go(func() error {
			call()
			return nil
		})
	}
	check(group.Wait())
}

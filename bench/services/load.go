package main

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/goscope/goscope/bench/internal/trial"
)

const loadTime = 5 * time.Second

// truth is what the client saw.
type truth struct {
	Endpoints []trial.Measured `json:"endpoints"`
	// The size after the load is read only in plain mode, since reading it would show in a recording.
	Goroutines int `json:"goroutines,omitempty"`
	Memory     int `json:"memory_bytes,omitempty"`
}

func (t truth) String() string {
	text := "p50/p99 in ms:"
	for _, e := range t.Endpoints {
		text += fmt.Sprintf(" %5.1f/%-5.0f", 1e3*e.P50.Seconds(), 1e3*e.P99.Seconds())
	}
	return fmt.Sprintf("%s %d goroutines, %.1f MB", text, t.Goroutines, float64(t.Memory)/1e6)
}

func sendLoad(ctx context.Context, endpoints []endpoint, at addresses) (truth, error) {
	c := newClient(at)
	defer c.close()
	var calls []trial.Call
	for _, e := range endpoints {
		send := func(ctx context.Context, n int) error { return c.call(ctx, e, 1+n%e.IDs) }
		calls = append(calls, trial.Call{Route: e.Route, Handler: e.Handler, PerSecond: e.PerSecond, Send: send})
	}
	seen, err := trial.Load(ctx, calls, loadTime)
	return truth{Endpoints: seen}, err
}

type client struct {
	at           addresses
	http1, http2 *http.Client
}

func newClient(at addresses) client {
	const timeout = time.Minute
	var unencrypted http.Protocols
	unencrypted.SetUnencryptedHTTP2(true)
	return client{
		at:    at,
		http1: &http.Client{Timeout: timeout, Transport: &http.Transport{MaxIdleConnsPerHost: 1000}},
		http2: &http.Client{Timeout: timeout, Transport: &http.Transport{Protocols: &unencrypted}},
	}
}

func (c client) close() {
	c.http1.CloseIdleConnections()
	c.http2.CloseIdleConnections()
}

func (c client) call(ctx context.Context, e endpoint, id int) error {
	if trial.KindOf(e.Route) == "grpc" {
		return c.callGRPC(ctx, e.Route, id)
	}
	method, _, _ := strings.Cut(e.Route, " ")
	fill := strings.NewReplacer("{n}", strconv.Itoa(id)).Replace
	_, err := trial.Fetch(ctx, c.http1, method, "http://"+c.at.http+fill(e.Path), fill(e.Body))
	return err
}

// callGRPC serves for unary methods too: on the wire they are a stream of one message.
func (c client) callGRPC(ctx context.Context, method string, id int) error {
	url := "http://" + c.at.grpc + method
	stub := connect.NewClient[wrapperspb.Int64Value, emptypb.Empty](c.http2, url, connect.WithGRPC())
	stream, err := stub.CallServerStream(ctx, connect.NewRequest(wrapperspb.Int64(int64(id))))
	if err != nil {
		return err
	}
	defer stream.Close()
	for stream.Receive() {
		continue
	}
	return stream.Err()
}

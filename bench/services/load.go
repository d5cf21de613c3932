package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"connectrpc.com/connect"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

const loadTime = 5 * time.Second

// truth is what the client saw.
type truth struct {
	Endpoints []measured `json:"endpoints"`
	// The size after the load is read only in plain mode, since reading it would show in a recording.
	Goroutines int `json:"goroutines,omitempty"`
	Memory     int `json:"memory_bytes,omitempty"`
}

type measured struct {
	Route   string        `json:"route"`
	Handler string        `json:"handler"`
	Count   int           `json:"count"`
	P50     time.Duration `json:"p50_ns"`
	P99     time.Duration `json:"p99_ns"`
}

func (t truth) String() string {
	text := "p50/p99 in ms:"
	for _, e := range t.Endpoints {
		text += fmt.Sprintf(" %5.1f/%-5.0f", 1e3*e.P50.Seconds(), 1e3*e.P99.Seconds())
	}
	return fmt.Sprintf("%s %d goroutines, %.1f MB", text, t.Goroutines, float64(t.Memory)/1e6)
}

// sendLoad sends each request at its time, however many are unanswered. One that fails ends the load.
func sendLoad(ctx context.Context, endpoints []endpoint, at addresses) (truth, error) {
	c := newClient(at)
	defer c.close()
	group, ctx := errgroup.WithContext(ctx)
	began := time.Now()
	times := make([][]time.Duration, len(endpoints))
	for i, e := range endpoints {
		times[i] = make([]time.Duration, e.PerSecond*int(loadTime.Seconds()))
		// A random moment in each interval keeps the endpoints out of step.
		random := rand.New(rand.NewPCG(1, uint64(i)))
		interval := time.Second / time.Duration(e.PerSecond)
		for n := range times[i] {
			due := began.Add(time.Duration((float64(n) + random.Float64()) * float64(interval)))
			group.Go(func() error {
				time.Sleep(time.Until(due))
				sent := time.Now()
				if err := c.call(ctx, e, 1+n%e.IDs); err != nil {
					return fmt.Errorf("%s: %w", e.Route, err)
				}
				times[i][n] = time.Since(sent)
				return nil
			})
		}
	}
	var seen truth
	if err := group.Wait(); err != nil {
		return seen, err
	}
	for i, e := range endpoints {
		slices.Sort(times[i])
		count := len(times[i])
		p50, p99 := times[i][(count-1)/2], times[i][(count-1)*99/100]
		seen.Endpoints = append(seen.Endpoints, measured{e.Route, e.Handler, count, p50, p99})
	}
	return seen, nil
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
	if kindOf(e.Route) == "grpc" {
		return c.callGRPC(ctx, e.Route, id)
	}
	method, _, _ := strings.Cut(e.Route, " ")
	fill := strings.NewReplacer("{n}", strconv.Itoa(id)).Replace
	_, err := fetch(ctx, c.http1, method, "http://"+c.at.http+fill(e.Path), fill(e.Body))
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

func fetch(ctx context.Context, client *http.Client, method, url, body string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	if body != "" {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode >= 300 {
		return nil, fmt.Errorf("%s: %s", response.Status, answer)
	}
	return answer, err
}

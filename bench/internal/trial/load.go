package trial

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// Call is one kind of request in a load.
type Call struct {
	// Route is a method and a pattern, or a gRPC method. Without a Handler, no endpoint is expected in the report.
	Route, Handler string
	PerSecond      int
	// Send makes the request with the number n, from 0, and waits for its answer.
	Send func(ctx context.Context, n int) error
}

// Measured is what the client saw of a Call.
type Measured struct {
	Route   string        `json:"route"`
	Handler string        `json:"handler"`
	Count   int           `json:"count"`
	P50     time.Duration `json:"p50_ns"`
	P99     time.Duration `json:"p99_ns"`
}

// KindOf returns the kind of a route's tasks.
func KindOf(route string) string {
	if strings.HasPrefix(route, "/") {
		return "grpc"
	}
	return "http"
}

// Load sends each request at its time, however many are unanswered. One that fails ends the load.
func Load(ctx context.Context, calls []Call, duration time.Duration) ([]Measured, error) {
	group, ctx := errgroup.WithContext(ctx)
	began := time.Now()
	times := make([][]time.Duration, len(calls))
	for i, e := range calls {
		times[i] = make([]time.Duration, e.PerSecond*int(duration.Seconds()))
		// A random moment in each interval keeps the endpoints out of step.
		random := rand.New(rand.NewPCG(1, uint64(i)))
		interval := time.Second / time.Duration(e.PerSecond)
		for n := range times[i] {
			due := began.Add(time.Duration((float64(n) + random.Float64()) * float64(interval)))
			group.Go(func() error {
				time.Sleep(time.Until(due))
				sent := time.Now()
				if err := e.Send(ctx, n); err != nil {
					return fmt.Errorf("%s: %w", e.Route, err)
				}
				times[i][n] = time.Since(sent)
				return nil
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var seen []Measured
	for i, e := range calls {
		slices.Sort(times[i])
		count := len(times[i])
		p50, p99 := times[i][(count-1)/2], times[i][(count-1)*99/100]
		seen = append(seen, Measured{e.Route, e.Handler, count, p50, p99})
	}
	return seen, nil
}

// Fetch makes an HTTP request, and fails unless its status is a success.
func Fetch(ctx context.Context, client *http.Client, method, url, body string) ([]byte, error) {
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

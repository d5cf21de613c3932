package wire

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/goscope/goscope/internal/base/units"
)

// The bounds on the retries of one request. The pause doubles each time.
const (
	mostAttempts = 6
	firstPause   = time.Second
	longestRetry = 5 * time.Minute
)

const concurrentRequests = 4

// Client sends to the servers that OpenTelemetry's variables name.
type Client struct {
	endpoints map[Signal]*endpoint
	warn      func(string)
	sleep     func(context.Context, time.Duration)

	retried sync.Map // the hosts of which the user has been told
	down    sync.Map // the hosts that never answered, which the next signal does not wait for
}

// NewClient reads the variables of some signals. A target stands in for those that name endpoints,
// and gets the headers unless they are for another server.
// warn may be called from any goroutine.
func NewClient(target string, signals []Signal, getenv func(string) string, warn func(string)) (*Client, error) {
	client := &Client{endpoints: map[Signal]*endpoint{}, warn: warn, sleep: sleep}
	for _, signal := range signals {
		s := settings{getenv, signal}
		c, err := s.config(target)
		if err != nil {
			return nil, err
		}
		if target != "" && len(c.headers) > 0 && s.isForeign(c.url, c.protocol) {
			name, _ := s.get("HEADERS")
			warn("left out " + name + ", which is for the variables' endpoint; " +
				"to send it to -o, name that server there")
			clear(c.headers)
		}
		client.endpoints[signal] = newEndpoint(c, signal)
	}
	return client, nil
}

// Address says where a signal goes, without credentials.
func (c *Client) Address(signal Signal) string { return c.endpoints[signal].address() }

// Concurrency hides the time that a distant server takes to answer.
func (*Client) Concurrency() int { return concurrentRequests }

// Close ends the connections.
func (c *Client) Close() {
	for _, e := range c.endpoints {
		e.http.CloseIdleConnections()
	}
}

// Send delivers a request, with the retries that OTLP asks for. Unless ctx has ended, an error is a *Failure.
func (c *Client) Send(ctx context.Context, signal Signal, request []byte) (Receipt, error) {
	e := c.endpoints[signal]
	start := time.Now()
	for attempt := 1; ; attempt++ {
		receipt, err := e.attempt(ctx, request)
		if err == nil {
			receipt.Message = e.printable(receipt.Message)
			return receipt, nil
		} else if ctx.Err() != nil {
			return Receipt{}, ctx.Err()
		}
		failure := e.explain(err)
		// The jitter only lengthens the pause, so it is never shorter than the server asked for.
		pause := max(firstPause<<(attempt-1), min(failure.retryAfter, 2*longestRetry))
		pause += rand.N(pause / 4)
		_, isDown := c.down.Load(e.url.Host)
		switch {
		case !failure.transient(), isDown && failure.Kind == Unreachable:
			return Receipt{}, failure
		case attempt == mostAttempts || time.Since(start)+pause > longestRetry:
			if failure.Kind == Unreachable {
				c.down.Store(e.url.Host, true)
			}
			failure.text += "; gave up after " + units.Plural(attempt, "attempt")
			if attempt < mostAttempts && failure.retryAfter > 0 {
				failure.text += ", as it asks for a pause of " + failure.retryAfter.Round(time.Second).String()
			}
			return Receipt{}, failure
		}
		if _, told := c.retried.LoadOrStore(e.url.Host, true); !told {
			c.warn(failure.text + "; trying again")
		}
		c.sleep(ctx, pause)
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

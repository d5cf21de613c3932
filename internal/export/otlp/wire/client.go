package wire

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"runtime/debug"
	"strings"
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

const (
	concurrentRequests = 4
	maxResponse        = 4 << 20
)

// Client sends to the servers that OpenTelemetry's variables name.
type Client struct {
	endpoints map[Signal]*endpoint
	warn      func(string)
	sleep     func(context.Context, time.Duration)

	retried sync.Map // the hosts of which the user has been told
	down    sync.Map // the hosts that never answered, which the next signal does not wait for
}

type endpoint struct {
	*config
	signal Signal
	http   *http.Client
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
			warn("left out " + name + ", which is for the variables' endpoint; to send it to -o, name that server there")
			clear(c.headers)
		}
		transport := &http.Transport{TLSClientConfig: c.tls, Protocols: new(http.Protocols), MaxIdleConnsPerHost: concurrentRequests}
		transport.Protocols.SetHTTP1(c.protocol != grpc)
		transport.Protocols.SetHTTP2(true)
		if c.protocol == grpc && c.tls == nil {
			transport.Protocols.SetUnencryptedHTTP2(true) // which no proxy passes on
		} else {
			transport.Proxy = http.ProxyFromEnvironment
		}
		client.endpoints[signal] = &endpoint{c, signal, &http.Client{Transport: transport, Timeout: c.timeout, CheckRedirect: checkRedirect}}
	}
	return client, nil
}

// checkRedirect follows none that would drop the body, or give the headers to another server.
func checkRedirect(next *http.Request, via []*http.Request) error {
	if first := via[0].URL; next.Method != http.MethodPost || next.URL.Scheme != first.Scheme || next.URL.Host != first.Host || len(via) > 5 {
		return http.ErrUseLastResponse
	}
	return nil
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
	body, start := e.encode(request), time.Now()
	for attempt := 1; ; attempt++ {
		receipt, failure := e.attempt(ctx, body)
		if failure == nil {
			receipt.Message = e.printable(receipt.Message)
			return receipt, nil
		} else if ctx.Err() != nil {
			return Receipt{}, ctx.Err()
		}
		failure.text = e.address() + " " + failure.text
		failure.detail = e.printable(failure.detail)
		if failure.detail != "" {
			failure.text += ": " + failure.detail
		}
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

func (e *endpoint) encode(body []byte) []byte {
	if e.protocol == httpJSON {
		body = routes[e.signal].schema().appendJSON(make([]byte, 0, 3*len(body)), body)
	}
	if e.gzip {
		var zipped bytes.Buffer
		w, _ := gzip.NewWriterLevel(&zipped, gzip.BestSpeed) // nothing here can fail
		_, _ = w.Write(body)
		_ = w.Close()
		body = zipped.Bytes()
	}
	if e.protocol == grpc {
		return grpcFrame(body, e.gzip)
	}
	return body
}

func (e *endpoint) attempt(ctx context.Context, body []byte) (Receipt, *Failure) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url.String(), bytes.NewReader(body))
	if err != nil {
		return Receipt{}, networkFailure(err)
	}
	request.Header = e.headers.Clone()
	if request.Header.Get("User-Agent") == "" {
		request.Header.Set("User-Agent", "goscope/"+Version())
	}
	request.Host = request.Header.Get("Host")
	prepare, interpret := e.prepareHTTP, interpretHTTP
	if e.protocol == grpc {
		prepare, interpret = e.prepareGRPC, interpretGRPC
	}
	prepare(request.Header)
	response, err := e.http.Do(request)
	if err != nil {
		return Receipt{}, networkFailure(err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxResponse))
	if err != nil && response.StatusCode == http.StatusOK { // any other status says enough
		return Receipt{}, networkFailure(err)
	}
	return interpret(response, answer)
}

func networkFailure(err error) *Failure {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	op, _ := errors.AsType[*net.OpError](err)
	switch {
	case untrusted, notTLS, errors.Is(err, http.ErrSchemeMismatch), op != nil && op.Op == "remote error": // a TLS alert
		return &Failure{Kind: Insecure, text: "cannot be reached securely", detail: err.Error()}
	case strings.Contains(err.Error(), "malformed HTTP response"):
		return &Failure{Kind: Refused, text: "does not answer in HTTP/1, and may expect gRPC"}
	case strings.Contains(err.Error(), "readLoopPeekFailLocked: %!w(<nil>)"): // net/http's words for an answer before the request
		return &Failure{Kind: Unreachable, text: "spoke before it was asked, as a gRPC server does"}
	case strings.Contains(err.Error(), "looked like an HTTP/1.1 header"):
		return &Failure{Kind: Refused, text: "does not answer in gRPC"}
	}
	return &Failure{Kind: Unreachable, text: "gives no answer", detail: err.Error()}
}

// Version is goscope's, as the go command stamped it.
var Version = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return "devel"
})

// Failure is why a request was not taken.
type Failure struct {
	Kind         FailureKind
	text, detail string
	retryAfter   time.Duration
}

// FailureKind says what follows from a failure.
type FailureKind int

// The kinds of failure.
const (
	Refused     FailureKind = iota // for a reason that the next request would meet too
	BadData                        // only this request is at fault
	Unsupported                    // the server does not take the signal
	Denied
	Insecure
	Busy
	Unreachable
)

func (f *Failure) transient() bool { return f.Kind == Busy || f.Kind == Unreachable }

var advice = map[FailureKind]string{
	Refused:     "Check the endpoint and " + prefix + "PROTOCOL, and see the server's log",
	BadData:     "See the server's log",
	Unsupported: "Check the endpoint's path, or choose what the server takes with -signals",
	Denied:      "Give the server's credentials in " + prefix + "HEADERS",
	Insecure:    "Check the URL's scheme, and " + prefix + "CERTIFICATE, _CLIENT_CERTIFICATE and _CLIENT_KEY",
	Busy:        "Try again later",
	Unreachable: "Check that a server listens there and speaks " + prefix + "PROTOCOL, or write a file with -o FILE",
}

func (f *Failure) Error() string { return fmt.Sprintf("%s\n%s", f.text, advice[f.Kind]) }

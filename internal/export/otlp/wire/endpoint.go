package wire

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"

	"github.com/goscope/goscope/internal/base/version"
)

const maxResponse = 4 << 20

// endpoint is where one signal goes.
type endpoint struct {
	*config
	http    *http.Client
	attempt attempt
}

// attempt sends a request once. Its error may quote secrets until it has been through explain.
type attempt func(ctx context.Context, request []byte) (Receipt, error)

func newEndpoint(c *config, signal Signal) *endpoint {
	transport := &http.Transport{
		TLSClientConfig: c.tls, Protocols: new(http.Protocols), MaxIdleConnsPerHost: concurrentRequests,
	}
	transport.Protocols.SetHTTP1(c.protocol != grpc)
	transport.Protocols.SetHTTP2(true)
	if c.protocol == grpc && c.url.Scheme == "http" {
		transport.Protocols.SetUnencryptedHTTP2(true) // which no proxy passes on
	} else {
		transport.Proxy = http.ProxyFromEnvironment
	}
	e := &endpoint{
		config: c, http: &http.Client{Transport: transport, Timeout: c.timeout, CheckRedirect: checkRedirect},
	}
	if c.protocol == grpc {
		e.attempt = e.overGRPC()
	} else {
		e.attempt = e.overHTTP(signal)
	}
	return e
}

// checkRedirect follows none that would drop the body, or give the headers to another server.
func checkRedirect(next *http.Request, via []*http.Request) error {
	const most = 5
	if next.Method != http.MethodPost || serverOf(next.URL) != serverOf(via[0].URL) || len(via) > most {
		return http.ErrUseLastResponse
	}
	return nil
}

// Do carries the requests of every protocol. It returns a successful response, read to its end, or a *Failure.
func (e *endpoint) Do(request *http.Request) (*http.Response, error) {
	own := request.Header // the protocol's, which the user's do not replace
	request.Header = http.Header{"User-Agent": {"goscope/" + version.Current().Version}}
	own.Del("User-Agent")
	maps.Copy(request.Header, e.headers)
	maps.Copy(request.Header, own)
	request.Host = request.Header.Get("Host")
	response, err := e.http.Do(request)
	if err != nil {
		return nil, networkFailure(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponse))
	switch {
	case response.StatusCode/100 != 2:
		return nil, httpFailure(response, body)
	case err != nil && response.StatusCode == http.StatusOK: // any other status says enough
		return nil, networkFailure(err)
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// explain makes an attempt's error fit to be shown.
func (e *endpoint) explain(err error) *Failure {
	failure, ok := errors.AsType[*Failure](err)
	if !ok {
		failure = &Failure{Kind: Refused, text: "does not answer in " + e.protocol, detail: err.Error()}
	}
	failure.text = e.address() + " " + failure.text
	if detail := e.printable(failure.detail); detail != "" {
		failure.text += ": " + detail
	}
	return failure
}

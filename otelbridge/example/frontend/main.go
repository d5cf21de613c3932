// Frontend answers a checkout after asking the stock service. Its spans show that the call is slow, and not why.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"

	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
	"go.opentelemetry.io/otel/trace"

	"github.com/goscope/goscope/otelbridge/example/service"
)

var (
	address = flag.String("http", "localhost:8080", "the `address` to serve on")
	stock   = flag.String("stock", "http://localhost:8081", "the `URL` of the stock service")
	client  = &http.Client{Transport: otelhttp.NewTransport(http.DefaultTransport)}
)

func reserve(ctx context.Context) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, *stock+"/reserve", nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}

func checkout(w http.ResponseWriter, r *http.Request) {
	ticket, err := reserve(r.Context())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	fmt.Fprintf(w, "ticket %s, trace id %s\n", ticket, trace.SpanContextFromContext(r.Context()).TraceID())
}

func main() {
	flag.Parse()
	service.Serve("frontend", *address, http.HandlerFunc(checkout))
}

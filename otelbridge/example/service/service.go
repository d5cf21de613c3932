// Package service is what the two services share: OpenTelemetry with the bridge, a recorder, and a server.
package service

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"

	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/propagation"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"github.com/goscope/goscope/otelbridge"
	"github.com/goscope/goscope/record"
)

var dir = flag.String("o", "recordings", "the `folder` that gets the recording")

// Serve prints its address, and records and serves until it is interrupted.
func Serve(name, address string, handler http.Handler) {
	// A real service would give the provider an exporter.
	otel.SetTracerProvider(otelbridge.Wrap(sdktrace.NewTracerProvider()))
	otel.SetTextMapPropagator(propagation.TraceContext{})

	listener, err := net.Listen("tcp", address)
	if err != nil {
		log.Fatal(err)
	}
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	recorder := record.Start(record.Options{Dir: *dir, Service: name, Profilers: record.Trace | record.CPU})

	byPath := otelhttp.WithSpanNameFormatter(func(_ string, r *http.Request) string {
		return r.Method + " " + r.URL.Path
	})
	server := &http.Server{Handler: otelhttp.NewHandler(handler, name, byPath)}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			log.Fatal(err)
		}
	}()
	fmt.Printf("http://%s\n", listener.Addr())

	<-interrupted.Done()
	if err := errors.Join(server.Shutdown(context.Background()), recorder.Stop()); err != nil {
		log.Print(err)
	}
}

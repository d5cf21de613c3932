// Stock reserves an item in about 20 ms of work. It has one processor, and rebuilds
// its index on many goroutines, so each request queues behind them more than once.
// With -fixed one goroutine rebuilds the index, and rests between chunks.
package main

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"net/http"
	"runtime"
	"runtime/trace"
	"time"

	"go.opentelemetry.io/otel"

	"github.com/goscope/goscope/otelbridge/example/service"
)

// work uses the processor for about so long, on any machine. A gap in which it did not run counts little.
func work(d time.Duration) (sum [sha256.Size]byte) {
	for d > 0 {
		start := time.Now()
		for range 100 {
			sum = sha256.Sum256(sum[:])
		}
		d -= min(time.Since(start), time.Millisecond)
	}
	return sum
}

func reindex(rest time.Duration) {
	for {
		work(time.Millisecond)
		time.Sleep(rest)
	}
}

func signTicket(ctx context.Context) []byte {
	ctx, span := otel.Tracer("stock").Start(ctx, "sign ticket")
	defer span.End()
	defer trace.StartRegion(ctx, "hash").End()
	sum := work(20 * time.Millisecond)
	return sum[:4]
}

func reserve(w http.ResponseWriter, r *http.Request) {
	fmt.Fprintf(w, "%x", signTicket(r.Context()))
}

func main() {
	address := flag.String("http", "localhost:8081", "the `address` to serve on")
	fixed := flag.Bool("fixed", false, "rebuild the index on one goroutine that rests")
	flag.Parse()

	runtime.GOMAXPROCS(1)
	workers, rest := 6, time.Duration(0)
	if *fixed {
		workers, rest = 1, time.Millisecond
	}
	for range workers {
		go reindex(rest)
	}
	service.Serve("stock", *address, http.HandlerFunc(reserve))
}

// Shop does the same work for each way of recording it.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	_ "net/http/pprof"
	"os"
	"runtime"
	"runtime/pprof"
	"time"

	"github.com/goscope/goscope/record"
	"github.com/goscope/goscope/record/recordhttp"
)

var (
	dir     = flag.String("dir", "", "where package record writes")
	plain   = flag.Bool("plain", false, "serve with no rates set, no metrics, and the CPU profiler taken")
	prefix  = flag.String("prefix", "", "serve under this path")
	timeout = flag.Duration("write-timeout", 0, "the server's, which the handlers cannot extend")
)

const rounds = 20

func workRounds() {
	for range rounds {
		work()
	}
}

func main() {
	flag.Parse()
	setUp()
	opts := record.Options{Dir: *dir, BlockRate: 10_000, Period: 300 * time.Millisecond}
	switch flag.Arg(0) {
	case "work":
		workRounds()
	case "forever":
		fmt.Println("ready", os.Getpid())
		for {
			work()
		}
	case "start":
		r := record.Start(opts)
		workRounds()
		check(r.Stop())
	case "flight":
		f := record.StartFlight(record.FlightOptions{Options: opts, Window: time.Minute})
		workRounds()
		_, err := f.Save(context.Background(), "the test")
		check(err)
		check(f.Stop())
	case "serve":
		serve()
	}
}

func serve() {
	if *plain {
		check(pprof.StartCPUProfile(io.Discard))
	} else {
		runtime.SetBlockProfileRate(10_000)
		runtime.SetMutexProfileFraction(10)
		http.Handle(recordhttp.MetricsPath, recordhttp.Metrics())
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	fmt.Println(listener.Addr())
	go func() {
		for {
			work()
		}
	}()
	handler := http.StripPrefix(*prefix, http.DefaultServeMux)
	wrapped := func(w http.ResponseWriter, r *http.Request) {
		handler.ServeHTTP(struct{ http.ResponseWriter }{w}, r) // as much middleware does
	}
	server := &http.Server{WriteTimeout: *timeout, Handler: http.HandlerFunc(wrapped)}
	check(server.Serve(listener))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Tracegen writes a real execution trace of a chosen shape and size, for benchmarks.
//
//	go run ./bench/tracegen -kind http -mb 100 -o http.trace
package main

import (
	"flag"
	"io"
	"log"
	"os"
	"runtime/trace"
	"sync/atomic"
)

// kinds maps a shape to a workload that runs until more reports false.
var kinds = map[string]func(more func() bool){
	"http":   serveHTTP,
	"chan":   pingPong,
	"spawn":  spawn,
	"procs":  manyProcs,
	"parked": parked,
	"gc":     churn,
	"tasks":  manyTasks,
}

type countingWriter struct {
	w io.Writer
	n atomic.Int64
}

func (c *countingWriter) Write(p []byte) (int, error) {
	c.n.Add(int64(len(p)))
	return c.w.Write(p)
}

func main() {
	kind := flag.String("kind", "http", "http, chan, spawn, procs, parked, gc or tasks")
	mb := flag.Int64("mb", 100, "size to reach, in MB")
	out := flag.String("o", "trace.out", "file to write")
	flag.Parse()
	workload, ok := kinds[*kind]
	if !ok {
		log.Fatalf("unknown kind %q", *kind)
	}
	f, err := os.Create(*out)
	check(err)
	w := &countingWriter{w: f}
	check(trace.Start(w))
	workload(func() bool { return w.n.Load() < *mb*1e6 })
	trace.Stop()
	check(f.Close())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Command servers runs real servers and routers, and makes a known number of requests of each. TestRequests has
// what they must come to. Whatever a client makes up has the word "madeup" in it.
package main

import (
	"flag"
	"log"
	"os"
	"runtime/debug"
	"runtime/trace"
	"time"
)

func main() {
	file := flag.String("trace", "", "write a trace to this file")
	flag.Parse()
	debug.SetGCPercent(-1) // an assist would show a handler that is meant to be too quick

	if *file != "" {
		check(trace.Start(must(os.Create(*file))))
		defer trace.Stop()
	}
	for _, play := range []func(){
		playServeMux, playProtocols, playChi, playGin, playEcho4, playEcho5, playGorilla, playHTTPRouter,
		playGRPC, playConnect,
		playMarked, playCalls, playPools,
	} {
		play()
	}
	awaitServers()
	printAllocations()
}

// work shows its caller in the trace.
func work() { time.Sleep(time.Millisecond) }

var logger = log.New(must(os.OpenFile(os.DevNull, os.O_WRONLY, 0)), "", 0)

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

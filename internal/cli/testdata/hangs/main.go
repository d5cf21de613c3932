// Hangs plays one scene, beside goroutines that any service has, and writes its state to a folder in every form.
package main

import (
	"log"
	"os"
	"path/filepath"
	"runtime/pprof"
	"runtime/trace"
	"time"
)

var scenes = map[string]func(){}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func create(name string) *os.File {
	f, err := os.Create(filepath.Join(os.Args[2], name))
	check(err)
	return f
}

func heartbeat(ticker *time.Ticker) {
	for range ticker.C {
	}
}

func idleWorker(jobs chan int) {
	for range jobs {
	}
}

// pause lets every goroutine take its first lock before any asks for a second.
func pause() { time.Sleep(150 * time.Millisecond) }

// later starts goroutines that come when the hang is there.
func later(count int, f func()) {
	for range count {
		time.AfterFunc(350*time.Millisecond, f)
	}
}

func main() {
	check(trace.Start(create("trace")))
	ticker := time.NewTicker(20 * time.Millisecond)
	go heartbeat(ticker)
	go idleWorker(make(chan int))
	scenes[os.Args[1]]()
	time.Sleep(2500 * time.Millisecond)
	ticker.Stop() // a dump that catches it at a tick cannot tell it from a slow receiver
	time.Sleep(500 * time.Millisecond)
	trace.Stop()
	for debug, name := range []string{"pprof", "counted", "dump"} {
		check(pprof.Lookup("goroutine").WriteTo(create(name), debug))
	}
}

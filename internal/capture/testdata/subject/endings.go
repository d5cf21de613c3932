package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime"
	"runtime/trace"
	"sync"
	"syscall"
	"time"
)

func init() {
	mark("init")
	scenes["return"] = func() { time.Sleep(50 * time.Millisecond); mark("last") }
	scenes["busy"] = func() {
		defer trace.StartRegion(context.Background(), "busy").End()
		burnBefore()
	}
	scenes["exit"] = func() { mark("last"); os.Exit(7) }
	scenes["syscall-exit"] = func() { mark("last"); syscall.Exit(8) }
	scenes["log-fatal"] = func() { mark("last"); log.Fatal("no good") }
	scenes["panic"] = func() { mark("last"); panic("no good") }
	scenes["panic-elsewhere"] = func() {
		go func() { mark("last"); panic("no good") }()
		sleepForEver()
	}
	scenes["crowded"] = func() {
		for range 20 {
			go func() {
				for {
					runtime.GC()
				}
			}()
			go func() {
				for i := 0; ; i++ {
				}
			}()
		}
		time.Sleep(10 * time.Millisecond)
		mark("last")
	}
	scenes["fatal-error"] = func() { new(sync.Mutex).Unlock() }
	scenes["signal-then-return"] = func() {
		mark("last")
		runtime.LockOSThread()
		raise(syscall.SIGTERM)
	}
	scenes["broken-pipe"] = func() {
		r, w, err := os.Pipe()
		must(err)
		must(r.Close())
		must(dup2(int(w.Fd()), 1))
		mark("last")
		fmt.Println("into the void")
	}
	scenes["exec"] = func() {
		if syscall.Exec("/no/such/program", nil, nil) == nil {
			panic("exec of nothing succeeded")
		}
		mark("last")
		// The loop uses enough CPU for a profiling timer that was left on to fire.
		const script = "i=0; while [ $i -lt 100000 ]; do i=$((i+1)); done; exit 9"
		must(syscall.Exec("/bin/sh", []string{"sh", "-c", script}, nil))
	}

	scenes["wait"] = func() { mark("last"); ready(); sleepForEver() }
	scenes["reset"] = func() {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGTERM)
		signal.Reset()
		scenes["wait"]()
	}
	scenes["ignore"] = func() {
		signal.Ignore(syscall.SIGINT, syscall.SIGTERM)
		scenes["count-signals"]()
	}
	scenes["handle"] = func() { countSignals(syscall.SIGINT, syscall.SIGTERM) }
	scenes["count-signals"] = func() { countSignals() }
	scenes["stubborn"] = func() { signal.Ignore(syscall.SIGTERM); scenes["wait"]() }
	scenes["wait-for-generation"] = func() {
		mark("last")
		must(trace.Start(discard{})) // ends a generation
		trace.Stop()
		ready()
		sleepForEver()
	}
}

type discard struct{}

func (discard) Write(p []byte) (int, error) { return len(p), nil }

// countSignals counts sigs until SIGUSR1. Goscope passes signals on in order,
// so a duplicate would arrive before that.
func countSignals(sigs ...os.Signal) {
	c := make(chan os.Signal, 10)
	signal.Notify(c, append(sigs, syscall.SIGUSR1)...)
	ready()
	count := 0
	for <-c != syscall.SIGUSR1 {
		count++
		fmt.Println("got one")
	}
	time.Sleep(100 * time.Millisecond)
	fmt.Println("count", count+len(c))
	mark("last")
	os.Exit(3)
}

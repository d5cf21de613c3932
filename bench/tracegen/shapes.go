package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"strconv"
	"sync"
	"sync/atomic"
)

// serveHTTP runs 32 clients against a server that marks tasks and regions, with CPU samples on.
func serveHTTP(more func() bool) {
	check(pprof.StartCPUProfile(io.Discard))
	defer pprof.StopCPUProfile()
	var mu sync.Mutex
	hits := map[string]int{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, task := trace.NewTask(r.Context(), "request")
		defer task.End()
		trace.WithRegion(ctx, "count", func() {
			mu.Lock()
			defer mu.Unlock()
			hits[r.URL.Path]++
		})
		trace.WithRegion(ctx, "render", func() { fmt.Fprintln(w, "hello", r.URL.Path) })
	}))
	defer server.Close()
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 32}}
	var wg sync.WaitGroup
	for i := range 32 {
		wg.Go(func() {
			for more() {
				get(client, fmt.Sprint(server.URL, "/", i))
			}
		})
	}
	wg.Wait()
}

func get(client *http.Client, url string) {
	resp, err := client.Get(url)
	check(err)
	defer resp.Body.Close()
	_, err = io.Copy(io.Discard, resp.Body)
	check(err)
}

// pingPong runs four pairs of goroutines over unbuffered channels: the densest event stream.
func pingPong(more func() bool) {
	var wg sync.WaitGroup
	for range 4 {
		ch := make(chan int)
		wg.Go(func() {
			defer close(ch)
			for i := 0; more(); i++ {
				ch <- i
			}
		})
		wg.Go(func() {
			for range ch {
			}
		})
	}
	wg.Wait()
}

// spawn starts millions of short goroutines, a thousand at a time.
func spawn(more func() bool) {
	var sum atomic.Int64
	for more() {
		var wg sync.WaitGroup
		for i := range 1000 {
			wg.Go(func() { sum.Add(int64(i)) })
		}
		wg.Wait()
	}
}

// repeat has goroutines call work, with a count of their calls, while more reports true.
func repeat(goroutines int, more func() bool, work func(i int)) {
	var wg sync.WaitGroup
	for range goroutines {
		wg.Go(func() {
			for i := 0; more(); i++ {
				work(i)
			}
		})
	}
	wg.Wait()
}

// manyProcs runs 128 pairs of pingPong on 64 processors.
func manyProcs(more func() bool) {
	runtime.GOMAXPROCS(64)
	repeat(32, more, func(int) { pingPong(more) })
}

// parked wakes 100,000 parked goroutines in turn, which defeats every cache.
func parked(more func() bool) {
	wake, done := make([]chan bool, 100_000), make(chan bool)
	for i := range wake {
		wake[i] = make(chan bool)
		go func() {
			for range wake[i] {
				done <- true
			}
		}()
	}
	repeat(2, more, func(i int) {
		wake[i*7919%len(wake)] <- true
		<-done
	})
}

// churn allocates from a small heap, so that the GC is nearly always at work.
func churn(more func() bool) {
	type node struct {
		next *node
		_    [1000]*int
	}
	repeat(16, more, func(int) {
		var list *node
		for range 50 {
			list = &node{next: list}
		}
		runtime.KeepAlive(list)
	})
}

// manyTasks does nothing but annotate: nested tasks, regions, and logs that all differ.
func manyTasks(more func() bool) {
	repeat(1000, more, func(i int) {
		ctx, task := trace.NewTask(context.Background(), "order")
		defer task.End()
		trace.Log(ctx, "id", strconv.Itoa(i))
		ctx, child := trace.NewTask(ctx, "payment")
		defer child.End()
		trace.WithRegion(ctx, "charge", runtime.Gosched)
	})
}

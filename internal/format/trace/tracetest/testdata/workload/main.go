// Workload traces one scene into a file: workload SCENE FILE.
package main

import (
	"context"
	"io"
	"iter"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"sync"
	"syscall"
	"time"
)

var scenes = map[string]func(){
	"http": serve, "gc": allocate, "syscalls": syscalls, "cgo": callbacks, "pull": pull,
	"gomaxprocs": resize, "wrappers": wrappers, "wall": wall, "flight": mixed, "mixed": mixed,
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	scene := os.Args[1]
	out, err := os.Create(os.Args[2])
	check(err)
	check(pprof.StartCPUProfile(io.Discard))
	if scene == "flight" {
		snapshot(out)
		return
	}
	check(trace.Start(out))
	scenes[scene]()
	trace.Stop()
}

// snapshot saves the flight recorder in the thick of things, long after its start.
func snapshot(out io.Writer) {
	recorder := trace.NewFlightRecorder(trace.FlightRecorderConfig{MinAge: 100 * time.Millisecond})
	check(recorder.Start())
	go func() {
		for {
			mixed()
		}
	}()
	time.Sleep(700 * time.Millisecond)
	_, err := recorder.WriteTo(out)
	check(err)
}

// repeat runs work on several goroutines for a few generations.
func repeat(goroutines int, work func()) {
	var wg sync.WaitGroup
	end := time.Now().Add(200 * time.Millisecond)
	for range goroutines {
		wg.Go(func() {
			for work(); time.Now().Before(end); {
				work()
			}
		})
	}
	wg.Wait()
}

func mixed() {
	var wg sync.WaitGroup
	for _, scene := range []func(){serve, allocate, syscalls, callbacks, pull} {
		wg.Go(scene)
	}
	wg.Wait()
}

func serve() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, task := trace.NewTask(r.Context(), "request")
		defer task.End()
		trace.Log(ctx, "path", r.URL.Path)
		trace.WithRegion(ctx, "render", func() { w.Write([]byte("hello")) })
	}))
	defer server.Close()
	repeat(4, func() {
		ctx, task := trace.NewTask(context.Background(), "call")
		defer task.End()
		defer trace.StartRegion(ctx, "get").End()
		resp, err := server.Client().Get(server.URL + "/page")
		check(err)
		io.Copy(io.Discard, resp.Body)
		resp.Body.Close()
	})
}

type node struct {
	next *node
	data [20]int
}

func allocate() {
	repeat(6, func() {
		var list *node
		for range 20000 {
			list = &node{next: list}
		}
		runtime.KeepAlive(list)
		runtime.ReadMemStats(new(runtime.MemStats))
	})
}

func syscalls() {
	repeat(8, func() {
		for _, d := range []time.Duration{0, 50 * time.Microsecond, 70 * time.Millisecond} {
			sleepInKernel(d)
		}
	})
}

func sleepInKernel(d time.Duration) {
	for end := time.Now().Add(d); ; { // the profiler's signal cuts it short
		timeout := syscall.NsecToTimeval(max(0, int64(time.Until(end))))
		if syscall.Select(0, nil, nil, nil, &timeout); time.Now().After(end) {
			return
		}
	}
}

func pull() {
	repeat(2, func() {
		next, stop := iter.Pull(func(yield func(int) bool) {
			for i := 0; yield(i); i++ {
			}
		})
		defer stop()
		for range 100 {
			next()
		}
		time.Sleep(time.Millisecond)
	})
}

func resize() {
	go allocate()
	for _, n := range []int{1, 8, 2, 16, 3} {
		runtime.GOMAXPROCS(n)
		time.Sleep(30 * time.Millisecond)
	}
}

type job interface{ run() }

type napper struct{}

func (napper) run() { nap() }

func nap()      { time.Sleep(time.Millisecond) }
func otherNap() { time.Sleep(time.Millisecond) }

var jobs = []job{napper{}, &napper{}}

func wrappers() {
	var wg sync.WaitGroup
	for _, f := range []func(){nap, nap, otherNap} {
		wg.Go(f)
	}
	for i := range 5 {
		wg.Go(func() {
			if i == 0 {
				nap()
			}
		})
	}
	go jobs[0].run()
	wg.Wait()
	time.Sleep(50 * time.Millisecond)
}

//go:noinline
func spin(d time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); {
	}
}

//go:noinline
func doze(d time.Duration) { time.Sleep(d) }

func wall() {
	for range 3 {
		spin(100 * time.Millisecond)
		doze(100 * time.Millisecond)
		sleepInKernel(50 * time.Millisecond)
	}
}

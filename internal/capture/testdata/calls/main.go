// Command calls makes known numbers of calls, in the way that its argument names.
package main

import (
	"fmt"
	"iter"
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"

	"example.com/calls/store"
)

var (
	first  = announce("first")
	second = func() string { fmt.Println("init second"); return "" }()
)

func announce(name string) string { fmt.Println("init", name); return name }

func main() {
	switch os.Args[1] {
	case "language":
		language()
	case "times":
		times()
	case "paths":
		paths(7, 0)
	case "stuck":
		stuck()
	}
}

func language() {
	_, file, line, _ := runtime.Caller(0)
	fmt.Println(first, second, file, line, caller(), recovers(), fib(20), unsplit())
	fmt.Println(store.Largest(1, 2), store.Largest("a", "b"), new(store.Box[int]).Put(3),
		new(store.Box[string]).Put("x"))
	for n := range numbers {
		fmt.Println(n)
	}
	var all sync.WaitGroup
	all.Go(exits)
	for range 8 {
		all.Go(func() {
			for range 100_000 {
				tiny()
			}
		})
	}
	all.Wait()
	deep(100_000)
	generated()
}

func caller() string {
	pc, _, line, _ := runtime.Caller(1)
	return fmt.Sprint(runtime.FuncForPC(pc).Name(), line)
}

func recovers() (result any) {
	defer func() { result = recover() }()
	panics()
	return nil
}

func panics() { panic("recovered") }

func exits() { runtime.Goexit() }

func tiny() {}

//go:nosplit

// unsplit has a directive that a blank line sets apart from it.
func unsplit() int { return 1 }

func fib(n int) int {
	if n < 2 {
		return n
	}
	return fib(n-1) + fib(n-2)
}

func deep(n int) {
	if n > 1 {
		deep(n - 1)
	}
}

func numbers(yield func(int) bool) {
	for n := 0; n < 3 && yield(n); n++ {
	}
}

func times() {
	for i := range 10 {
		request(i)
	}
	recursive(4)
	next, stop := iter.Pull(func(yield func(int) bool) { time.Sleep(20 * time.Millisecond); yield(1) })
	defer stop()
	pulls(next)
}

func request(i int) {
	spins(2 * time.Millisecond)
	sleeps(5 * time.Millisecond)
	if i == 7 {
		sleeps(300 * time.Millisecond)
	}
	inSyscall()
}

func spins(d time.Duration) {
	for start := time.Now(); time.Since(start) < d; {
	}
}

func sleeps(d time.Duration) { time.Sleep(d) }

func inSyscall() {
	for start := time.Now(); time.Since(start) < 3*time.Millisecond; {
		pause(&syscall.Timeval{Usec: 3000})
	}
}

func recursive(n int) {
	if time.Sleep(10 * time.Millisecond); n > 1 {
		recursive(n - 1)
	}
}

func pulls(next func() (int, bool)) { next() }

func stuck() {
	go waitsForever()
	tiny()
	time.Sleep(50 * time.Millisecond)
	fmt.Println("ready", os.Getpid())
	time.Sleep(time.Hour)
}

func waitsForever() { select {} }

//line grammar.y:40
func generated() {
	_, file, line, _ := runtime.Caller(0)
	fmt.Println(file, line)
}

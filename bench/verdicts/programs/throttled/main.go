//go:build unix

// Throttled prices options while a child process stops and continues it, as a
// CPU quota would. With -fixed the child is not started.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"
)

func price(option int) (value float64) {
	for step := range 50_000 {
		value += math.Exp(-float64(step+option) / 1e5)
	}
	return value
}

// throttle lets its parent run for a third of the time, until that ends.
func throttle() {
	for parent := os.Getppid(); os.Getppid() == parent && syscall.Kill(parent, syscall.SIGSTOP) == nil; {
		time.Sleep(30 * time.Millisecond)
		if syscall.Kill(parent, syscall.SIGCONT) != nil {
			return
		}
		time.Sleep(15 * time.Millisecond)
	}
}

func main() {
	isChild := flag.Bool("throttle", false, "throttle the parent process")
	fixed := flag.Bool("fixed", false, "run without the child")
	flag.Parse()

	if *isChild {
		throttle()
		return
	}
	if !*fixed {
		child := exec.Command(os.Args[0], "-throttle")
		child.Env = []string{}
		if err := child.Start(); err != nil {
			log.Fatal(err)
		}
	}
	prices, workers := make([]float64, 800), runtime.GOMAXPROCS(0)
	var wg sync.WaitGroup
	start := time.Now()
	for w := range workers {
		wg.Go(func() {
			for i := w; i < len(prices); i += workers {
				prices[i] = price(i)
			}
		})
	}
	wg.Wait()
	fmt.Printf("wall=%v\n", time.Since(start).Round(time.Millisecond))
}

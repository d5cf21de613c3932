package main

import (
	"context"
	"runtime"
	"runtime/pprof"
	"sync"
	"time"
)

var (
	kept, dropped []byte
	sum           int
	lock          sync.Mutex
)

// Far above the sampling rate, so that each is sampled for certain and counted exactly.
const block = 32 << 20

func keep() { kept = make([]byte, block) }

func churn() { dropped = make([]byte, block); dropped = nil }

//go:noinline
func burn() {
	for i := range 2_000_000 {
		sum += i * i
	}
}

func holdLock() {
	lock.Lock()
	time.Sleep(time.Millisecond)
	lock.Unlock()
}

func leak() { <-make(chan int) }

// setUp leaves what a profile of any later time must show.
func setUp() {
	keep()
	for range 25 {
		go leak()
	}
	runtime.GC()
}

// work does a little of everything that a profiler sees.
func work() {
	pprof.Do(context.Background(), pprof.Labels("route", "/cart"), func(context.Context) {
		for range 20 {
			burn()
		}
	})
	churn()
	var holders sync.WaitGroup
	for range 30 {
		holders.Go(holdLock)
	}
	holders.Wait()
	runtime.GC()
}

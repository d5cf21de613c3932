package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"testing"
	"time"
)

var kept []byte

func number(arg int) int {
	n, err := strconv.Atoi(os.Args[arg])
	must(err)
	return n
}

func init() {
	scenes["allocate"] = func() {
		for range number(2) {
			kept = make([]byte, 1024)
		}
		time.Sleep(1200 * time.Millisecond) // past the first generation and periodic profiles
	}
	scenes["allocs-per-run"] = func() {
		fmt.Println(testing.AllocsPerRun(4, func() { time.Sleep(300 * time.Millisecond) }))
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		fmt.Println(stats.Frees <= stats.Mallocs && stats.HeapAlloc < 1<<20)
	}
	scenes["close-descriptors"] = func() {
		first, _ := strconv.Atoi(os.Args[2]) // or "files", for the regular files
		for fd := max(first, 3); fd < 1024; fd++ {
			var stat syscall.Stat_t
			if first > 0 || syscall.Fstat(fd, &stat) == nil && stat.Mode&syscall.S_IFMT == syscall.S_IFREG {
				syscall.Close(fd)
			}
		}
		for i := range 300 {
			_, err := syscall.Open(filepath.Join(os.Args[3], strconv.Itoa(i)), syscall.O_RDWR|syscall.O_CREAT, 0o600)
			must(err)
		}
		for start := time.Now(); time.Since(start) < 1200*time.Millisecond; {
			burn()
		}
		mark("last")
	}
	scenes["work-at-exit"] = func() {
		for range 200_000 {
			go waitInCrowd()
		}
		returning := make(chan bool)
		go func() {
			<-returning
			for {
				time.Sleep(20 * time.Millisecond)
				fmt.Println("worked")
			}
		}()
		mark("last")
		returning <- true
	}
}

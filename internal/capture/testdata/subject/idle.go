package main

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
	"time"
)

func init() {
	scenes["deadlock"] = func() {
		time.AfterFunc(time.Hour, func() {}).Stop()
		var mu sync.Mutex
		mu.Lock()
		go lockAgain(&mu)
		mark("last")
		<-make(chan int)
	}
	scenes["goexit"] = func() { mark("last"); runtime.Goexit() }
	scenes["server"] = func() {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(err)
		_, err = listener.Accept()
		must(err)
	}
	scenes["sleeper"] = sleepForEver
	scenes["timer"] = func() { <-time.After(time.Hour) }
	scenes["after-func"] = func() { time.AfterFunc(time.Hour, func() {}); select {} }
	scenes["signal-waiter"] = func() {
		c := make(chan os.Signal, 1)
		signal.Notify(c, syscall.SIGUSR2)
		<-c
	}
	scenes["cat"] = func() {
		_, err := io.Copy(os.Stdout, os.Stdin)
		must(err)
		fmt.Fprint(os.Stderr, "copied")
	}
}

func lockAgain(mu *sync.Mutex) { mu.Lock() }

// Deployed serves itself requests until it is told otherwise on standard input.
package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	httppprof "net/http/pprof"
	"os"
	"runtime"
	"runtime/trace"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// These are also the names of packages that a recorder imports.
var metrics, pprof, bytes int

var (
	archive [][]byte
	garbage []byte
	ledger  sync.Mutex
	slow    atomic.Bool
)

func order(http.ResponseWriter, *http.Request) {
	ledger.Lock()
	defer ledger.Unlock()
	garbage = make([]byte, 256<<10)
	for start := time.Now(); time.Since(start) < 200*time.Microsecond; {
	}
	if slow.Load() {
		time.Sleep(20 * time.Millisecond)
	} else {
		time.Sleep(time.Microsecond)
	}
}

func ask(address string) {
	for {
		if response, err := http.Get("http://" + address + "/orders/7"); err == nil {
			response.Body.Close()
		}
		// All ask at one moment, or they would drift apart and seldom meet at the lock.
		const period = 10 * time.Millisecond
		time.Sleep(time.Until(time.Now().Truncate(period).Add(period)))
	}
}

// rates tells what the profilers do by their effect, where Go has no getter.
func rates() string {
	blocked := func() (n int64) {
		records := make([]runtime.BlockProfileRecord, 1000)
		count, _ := runtime.BlockProfile(records)
		for _, r := range records[:count] {
			n += r.Count
		}
		return n
	}
	before := blocked()
	<-time.After(2 * time.Millisecond)
	return fmt.Sprint("block=", blocked() > before, " mutex=", runtime.SetMutexProfileFraction(-1),
		" heap=", runtime.MemProfileRate, " trace=", trace.IsEnabled())
}

func main() {
	if len(os.Args) > 1 && os.Args[1] == "deadlock" {
		fmt.Println("ready", os.Getpid())
		os.Stdin.Read(make([]byte, 1))
		select {}
	}
	for range 40 {
		archive = append(archive, make([]byte, 1<<20))
	}
	listener, err := net.Listen("tcp", "127.0.0.1:"+os.Getenv("PORT"))
	if err != nil {
		panic(err)
	}
	http.HandleFunc("GET /orders/{id}", order)
	_ = httppprof.Index
	go http.Serve(listener, nil)
	for i := 0; i < 8 && !slices.Contains(os.Args, "idle"); i++ {
		go ask(listener.Addr().String())
	}
	fmt.Println("ready", os.Getpid(), listener.Addr())
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		fmt.Println("done", obey(lines.Text()))
	}
}

func obey(command string) string {
	switch command {
	case "rates":
		return rates()
	case "own-rates":
		runtime.SetBlockProfileRate(1)
		runtime.SetMutexProfileFraction(3)
	case "trace":
		return fmt.Sprint(trace.Start(io.Discard))
	case "untrace":
		trace.Stop()
	case "slow":
		slow.Store(true)
	case "environment":
		return fmt.Sprint(strings.Contains(strings.Join(os.Environ(), " "), "GOSCOPE_ORDER"))
	case "exec":
		busy := "i=0; while [ $i -lt 300000 ]; do i=$((i+1)); done; echo done survived"
		return fmt.Sprint(syscall.Exec("/bin/sh", []string{"sh", "-c", busy}, nil))
	case "panic":
		panic("as told")
	}
	return ""
}

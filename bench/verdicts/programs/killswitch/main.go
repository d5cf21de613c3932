// Killswitch looks for a marker file before each record that it handles.
// With -fixed each worker looks once in ten thousand records.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

type toggle struct{ path string }

func (t *toggle) enabled() bool {
	_, err := os.Stat(t.path)
	return err == nil
}

func consume(t *toggle, records, every int) (handled int64) {
	for i := range records {
		if i%every == 0 && !t.enabled() {
			break
		}
		handled++
	}
	return handled
}

func main() {
	fixed := flag.Bool("fixed", false, "check the file rarely")
	flag.Parse()

	dir, err := os.MkdirTemp("", "killswitch")
	must(err)
	defer os.RemoveAll(dir)
	t := &toggle{filepath.Join(dir, "enabled")}
	must(os.WriteFile(t.path, nil, 0o600))
	every := 1
	if *fixed {
		every = 10_000
	}
	var wg sync.WaitGroup
	var handled atomic.Int64
	workers := runtime.GOMAXPROCS(0)
	start := time.Now()
	for range workers {
		wg.Go(func() { handled.Add(consume(t, 640_000/workers, every)) })
	}
	wg.Wait()
	fmt.Printf("wall=%v handled=%v\n", time.Since(start).Round(time.Millisecond), handled.Load())
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

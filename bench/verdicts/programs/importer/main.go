// Importer's sessions collect garbage when they close, once for each file.
// With -fixed closing only drops the buffer.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"
)

type session struct {
	buf     []byte
	collect bool
}

func (s *session) Close() {
	s.buf = nil
	if s.collect {
		runtime.GC()
	}
}

func validate(seed int) byte {
	sum := [sha256.Size]byte{byte(seed)}
	for range 1000 {
		sum = sha256.Sum256(sum[:])
	}
	return sum[0]
}

func importFile(name string, collect bool) {
	s := &session{buf: []byte(name), collect: collect}
	defer s.Close()
	validate(len(s.buf))
}

func main() {
	fixed := flag.Bool("fixed", false, "do not collect on Close")
	flag.Parse()

	schema := map[string][]string{}
	for i := range 60_000 {
		schema[strconv.Itoa(i)] = strings.Fields("id name")
	}
	var wg sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	start := time.Now()
	for range workers {
		wg.Go(func() {
			for file := range 104 / workers {
				importFile(strconv.Itoa(file), !*fixed)
			}
		})
	}
	wg.Wait()
	fmt.Printf("wall=%v tables=%v\n", time.Since(start).Round(time.Millisecond), len(schema))
	runtime.KeepAlive(schema)
}

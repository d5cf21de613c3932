// Csvreport builds each report by string concatenation, which copies all of it
// for every row. With -fixed it appends to a buffer that it reuses.
package main

import (
	"flag"
	"fmt"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

const row = "2024-01-01,widget,warehouse-7,12,19.99,shipped\n"

func concatRows(rows int) string {
	report := ""
	for range rows {
		report += row
	}
	return report
}

func appendRows(buf []byte, rows int) []byte {
	for range rows {
		buf = append(buf, row...)
	}
	return buf
}

func main() {
	fixed := flag.Bool("fixed", false, "append to a reused buffer")
	flag.Parse()

	products := map[int]*string{}
	for i := range 20_000 {
		products[i] = new(strconv.Itoa(i))
	}
	start := time.Now()
	var wg sync.WaitGroup
	var size atomic.Int64
	workers := runtime.GOMAXPROCS(0)
	for range workers {
		wg.Go(func() {
			var buf []byte
			for range 24 / workers {
				if *fixed {
					buf = appendRows(buf[:0], 1000)
					size.Add(int64(len(buf)))
				} else {
					size.Add(int64(len(concatRows(1000))))
				}
			}
		})
	}
	wg.Wait()
	fmt.Printf("wall=%v bytes=%v\n", time.Since(start).Round(time.Millisecond), size.Load())
	runtime.KeepAlive(products)
}

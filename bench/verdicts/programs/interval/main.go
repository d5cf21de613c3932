// Interval is healthy: it takes two readings a deliberate second apart.
package main

import (
	"fmt"
	"runtime"
	"time"
)

func allocated() uint64 {
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return m.TotalAlloc
}

func main() {
	start := time.Now()
	before := allocated()
	time.Sleep(time.Second)
	fmt.Printf("wall=%v bytes=%v\n", time.Since(start).Round(time.Millisecond), allocated()-before)
}

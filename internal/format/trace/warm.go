package trace

import (
	"unsafe"

	"github.com/goscope/goscope/internal/base/slab"
)

// Warm brings the records of the goroutines that the events wake into the cache. This loop
// has many misses in flight at once, where an analysis would wait for each in turn.
// The result only keeps the loads from being optimized away. See the parked benchmark.
//
//go:noinline
func Warm[T any](bySlot []T, c *Chunk) (sum byte) {
	if len(bySlot) < slab.Cached {
		return 0
	}
	for _, e := range c.Of(wakes) {
		if int(e.G) < len(bySlot) {
			record := unsafe.Slice((*byte)(unsafe.Pointer(&bySlot[e.G])), unsafe.Sizeof(bySlot[0]))
			sum += record[0] + record[len(record)/2] + record[len(record)-1]
		}
	}
	return sum
}

var wakes = Kinds(GoUnblock, GoFound)

// MainGoroutine is the id of the goroutine that runs main.
const MainGoroutine = 1

//go:build unix && go1.22

package harness

import (
	"math"
	"math/bits"
	"sync/atomic"
	"time"
)

// precision is the number of bits kept below a duration's highest: an error under 0.2%.
const precision = 8

// histogram has a fixed size and no pointers, so that as a global it neither
// lies on the heap nor counts toward the GC's goal.
type histogram [(64 - precision) << precision]atomic.Uint32

var latencies histogram

func (h *histogram) add(d time.Duration) {
	ns := uint64(max(d, 0))
	shift := max(bits.Len64(ns)-precision-1, 0)
	h[shift<<precision+int(ns>>shift)].Add(1)
}

func (h *histogram) quantile(q float64) time.Duration {
	var total, seen int64
	for i := range h {
		total += int64(h[i].Load())
	}
	rank := int64(math.Ceil(q * float64(total)))
	for i := range h {
		seen += int64(h[i].Load())
		if seen >= rank {
			shift := max(i>>precision-1, 0)
			return time.Duration(i-shift<<precision)<<shift + time.Duration(1)<<shift/2
		}
	}
	return 0
}

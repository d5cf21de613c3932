// The cgo workload computes in C for about 20 ms. The work is fixed, not the
// time, so that a profiler's interruptions show.
package main

/*
#include <stdint.h>

static uint64_t iterate(uint64_t x, uint64_t multiplier, uint64_t increment, uint64_t steps) {
	while (steps--) {
		x = x * multiplier + increment;
		__asm__ volatile("" : "+r"(x)); // keeps the compiler from merging steps
	}
	return x;
}
*/
import "C"

import (
	"fmt"

	"github.com/goscope/goscope/internal/lab/harness"
)

const (
	multiplier, increment = 6364136223846793005, 1442695040888963407
	doublings             = 24
)

func main() {
	// Composing the step with itself gives the answer without the work.
	a, c := uint64(multiplier), uint64(increment)
	for range doublings {
		a, c = a*a, a*c+c
	}
	harness.Main(func(harness.Config) func() harness.Operation {
		return func() harness.Operation {
			var x uint64
			return func() error {
				want := a*x + c
				x = uint64(C.iterate(C.uint64_t(x), multiplier, increment, 1<<doublings))
				if x != want {
					return fmt.Errorf("the C function computed %d, not %d", x, want)
				}
				return nil
			}
		}
	})
}

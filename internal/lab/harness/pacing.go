//go:build unix && go1.22

package harness

import (
	"math"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// pacingBallast lifts the live heap above the runtime's minimum heap, below
// which GOGC does not set the allowance, and damps the live heap's swings.
const pacingBallast = 16 << 20

// ballast is never touched and has no pointers, so it costs neither memory nor marking.
var ballast [2][]byte

func controlGC(config Config, clock *loadClock) {
	if config.MemoryCap > 0 {
		debug.SetMemoryLimit(config.MemoryCap)
		debug.SetGCPercent(-1)
	}
	ballast[0] = make([]byte, config.Ballast)
	if config.Allowance > 0 {
		ballast[1] = make([]byte, pacingBallast)
		go holdAllowance(config, clock)
	}
}

// holdAllowance steers GOGC so that the heap may grow by the same number of
// bytes in each cycle, however much of it is live.
func holdAllowance(config Config, clock *loadClock) {
	roots := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}, {Name: "/gc/scan/globals:bytes"},
	}
	var percent float64
	for {
		metrics.Read(roots)
		live := max(roots[0].Value.Uint64(), uint64(config.Ballast+pacingBallast))
		wanted := 100 * float64(config.Allowance) / float64(live+roots[1].Value.Uint64()+roots[2].Value.Uint64())
		// Each change stops the world, so small ones are not worth making.
		wanted = max(math.Round(wanted), 1)
		if math.Abs(wanted-percent) > 0.02*percent {
			percent = wanted
			debug.SetGCPercent(int(percent))
		}
		clock.sleep(10 * time.Millisecond)
	}
}

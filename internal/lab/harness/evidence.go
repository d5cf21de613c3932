//go:build unix && go1.22

package harness

import (
	"io"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"sync"
	"time"
)

// runtimeEvidence asks the runtime what is on. It comes before the last collection.
func runtimeEvidence() Evidence {
	e := Evidence{Tracing: trace.IsEnabled()}
	// There is no other way to ask: a second CPU profile is refused.
	e.CPUBusy = pprof.StartCPUProfile(io.Discard) != nil
	if !e.CPUBusy {
		pprof.StopCPUProfile()
	}
	return e
}

// provoke causes events of each sampled kind, since a workload may have none.
// A profiler that is on gets enough of them to miss all with a chance of e^-certainty.
func provoke(on Profilers, e *Evidence) {
	const certainty = 30
	// The runtime's start-up may have left records, so only a new one counts.
	before := memRecords()
	e.SawAllocation = provokeUntil(allocate, certainty*(on.MemBytes/garbageSize+1), on.MemBytes > 0, func() bool {
		return memRecords() > before
	})
	tries := certainty * (on.BlockNanos/int(waiters*holdTime) + 1)
	e.SawBlocking = provokeUntil(contend, tries, on.BlockNanos > 0, func() bool {
		n, _ := runtime.BlockProfile(nil)
		return n > 0
	})
	e.SawContention = provokeUntil(contend, certainty*(on.MutexFraction+1), on.MutexFraction > 0, func() bool {
		n, _ := runtime.MutexProfile(nil)
		return n > 0
	})
}

func provokeUntil(event func(), tries int, expected bool, recorded func() bool) bool {
	if !expected {
		tries = 1 // enough to show a profiler at its usual rate
	}
	for range tries {
		event()
		if recorded() {
			return true
		}
	}
	return false
}

func memRecords() int {
	n, _ := runtime.MemProfile(nil, true)
	return n
}

const garbageSize = 4 << 20

var garbage []byte

func allocate() { garbage = make([]byte, garbageSize); runtime.KeepAlive(garbage) }

const (
	waiters  = 64
	holdTime = time.Millisecond
)

func contend() {
	var mu sync.Mutex
	var done sync.WaitGroup
	done.Add(waiters)
	mu.Lock()
	for range waiters {
		go func() {
			mu.Lock()
			done.Done()
			mu.Unlock()
		}()
	}
	time.Sleep(holdTime)
	mu.Unlock()
	done.Wait()
}

package record

import (
	"fmt"
	"time"

	"github.com/goscope/goscope/record/internal/reading"
)

// Thresholds trigger a flight recorder when a metric passes them, and again only
// after it has been below. They are checked at least once a second. Zero means none.
type Thresholds struct {
	// SchedLatency is for the 99th percentile of the waits for a processor since the last check.
	SchedLatency time.Duration
	// GCPause is for the longest since the last check.
	GCPause    time.Duration
	Goroutines int
	// HeapBytes is for the heap's objects, garbage included.
	HeapBytes int64
}

type watch struct {
	Thresholds
	fired map[string]bool
}

func newWatch(t Thresholds) *watch { return &watch{t, map[string]bool{}} }

func (w *watch) check(before, now *reading.Reading, trigger func(reason string) bool) {
	passes(w, "scheduler latency", now.AtLeast("/sched/latencies:seconds", before, 0.99), w.SchedLatency, trigger)
	passes(w, "a GC pause", now.AtLeast("/sched/pauses/total/gc:seconds", before, 1), w.GCPause, trigger)
	passes(w, "the number of goroutines", int(now.Integer("/sched/goroutines:goroutines")), w.Goroutines, trigger)
	passes(w, "the heap's size in bytes", int64(now.Integer(heapObjects)), w.HeapBytes, trigger)
}

func passes[N ~int | ~int64](w *watch, what string, value, limit N, trigger func(string) bool) {
	if limit <= 0 || value < limit {
		w.fired[what] = false
	} else if !w.fired[what] {
		w.fired[what] = trigger(fmt.Sprintf("%s reached %v, past the threshold of %v", what, value, limit))
	}
}

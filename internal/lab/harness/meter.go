//go:build unix && go1.22

package harness

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/metrics"
	"strings"
	"syscall"
	"time"
)

// Indices of meter.samples.
const (
	gcPauses = iota
	otherPauses
	gcCycles
	heapObjects
	heapLive
	heapGoal
	profilingBuckets
	otherMemory
)

// meter adds up what happens between start and stop, without allocating.
type meter struct {
	clock   *loadClock
	slice   time.Duration
	samples []metrics.Sample
	stats   runtime.MemStats

	total, started Totals
	// These are from the last reset and the last stop.
	firstCycle              float64
	firstBytes              int64
	firstMoment, lastMoment time.Duration
}

func newMeter(clock *loadClock, slice time.Duration) *meter {
	m := &meter{clock: clock, slice: slice, samples: []metrics.Sample{
		gcPauses:         {Name: "/sched/pauses/total/gc:seconds"},
		otherPauses:      {Name: "/sched/pauses/total/other:seconds"},
		gcCycles:         {Name: "/gc/cycles/total:gc-cycles"},
		heapObjects:      {Name: "/memory/classes/heap/objects:bytes"},
		heapLive:         {Name: "/gc/heap/live:bytes"},
		heapGoal:         {Name: "/gc/heap/goal:bytes"},
		profilingBuckets: {Name: "/memory/classes/profiling/buckets:bytes"},
		otherMemory:      {Name: "/memory/classes/other:bytes"},
	}}
	metrics.Read(m.samples) // allocates the histograms, which later reads reuse
	return m
}

func (m *meter) value(i int) int64 { return int64(m.samples[i].Value.Uint64()) }

// reset forgets what was measured, and starts.
func (m *meter) reset() {
	m.start()
	m.total = Totals{}
	m.firstCycle, m.firstBytes, m.firstMoment = m.cyclePosition(), m.started.AllocBytes, m.started.Wall
}

func (m *meter) start() {
	m.readAllocations(&m.started)
	m.readPauses(&m.started)
	m.started.User, m.started.Sys = cpuTime()
	m.started.Wall = m.clock.now()
}

// stop takes the time at which the load ended, since the CPU may have gone on to finish a GC cycle.
func (m *meter) stop(at time.Duration) {
	var now Totals
	now.User, now.Sys = cpuTime()
	m.readPauses(&now)
	m.readAllocations(&now)
	m.lastMoment = at
	m.total.Wall += at - m.started.Wall
	m.total.User += now.User - m.started.User
	m.total.Sys += now.Sys - m.started.Sys
	m.total.GCPause += now.GCPause - m.started.GCPause
	m.total.OtherPause += now.OtherPause - m.started.OtherPause
	m.total.Allocs += now.Allocs - m.started.Allocs
	m.total.AllocBytes += now.AllocBytes - m.started.AllocBytes
}

func (m *meter) readPauses(t *Totals) {
	metrics.Read(m.samples)
	t.GCPause, t.OtherPause = m.pauseTime(gcPauses), m.pauseTime(otherPauses)
}

// readAllocations stops the world, since the metrics of allocation lag behind.
func (m *meter) readAllocations(t *Totals) {
	runtime.ReadMemStats(&m.stats)
	t.Allocs, t.AllocBytes = int64(m.stats.Mallocs), int64(m.stats.TotalAlloc)
}

// pauseTime leaves out pauses as long as a turn: the process was frozen during those.
func (m *meter) pauseTime(i int) time.Duration {
	h := m.samples[i].Value.Float64Histogram()
	var seconds float64
	for i, count := range h.Counts {
		low, high := max(h.Buckets[i], 0), h.Buckets[i+1]
		if math.IsInf(high, 1) || m.slice > 0 && high > m.slice.Seconds() {
			break
		}
		seconds += float64(count) * (low + high) / 2
	}
	return time.Duration(seconds * 1e9)
}

// settle waits for the GC's sweeper, until which dead objects look like a used allowance.
func (m *meter) settle() {
	const step, limit = 2 * time.Millisecond, 25
	metrics.Read(m.samples)
	for range limit {
		objects, cycles := m.value(heapObjects), m.value(gcCycles)
		m.clock.sleep(step)
		metrics.Read(m.samples)
		if m.value(heapObjects) >= objects && m.value(gcCycles) == cycles {
			return
		}
	}
}

// cyclePosition is the number of GC cycles so far, and the used part of the next one's allowance.
func (m *meter) cyclePosition() float64 {
	live := m.value(heapLive)
	used := float64(m.value(heapObjects)-live) / float64(max(m.value(heapGoal)-live, 1))
	return float64(m.value(gcCycles)) + min(max(used, 0), 1)
}

func (m *meter) conclude(r *Report) {
	var now Totals
	m.readAllocations(&now)
	metrics.Read(m.samples)
	r.Totals, r.Span = m.total, m.lastMoment-m.firstMoment
	if all := now.AllocBytes - m.firstBytes; all > 0 {
		// What a benchmark allocates with its timer stopped causes its share of the cycles.
		r.GCCycles = max(m.cyclePosition()-m.firstCycle, 0) * float64(m.total.AllocBytes) / float64(all)
	}
	r.HeapGoal, r.LiveHeap = m.value(heapGoal), m.value(heapLive)
	if m.value(gcCycles) == 0 { // nothing has been found dead yet
		r.LiveHeap = m.value(heapObjects)
	}
	r.OffHeap = m.value(profilingBuckets) + m.value(otherMemory)
}

// reachable forces a GC, so it is for after the measurement. A cycle under load
// also marks what is allocated meanwhile, which can exceed all that a profiler holds.
func (m *meter) reachable() int64 {
	runtime.GC()
	metrics.Read(m.samples)
	return m.value(heapLive)
}

func cpuTime() (user, sys time.Duration) {
	var usage syscall.Rusage
	must(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano()), time.Duration(usage.Stime.Nano())
}

func peakRSS() int64 {
	// On Linux, getrusage would give the parent's peak if that is higher.
	status, _ := os.ReadFile("/proc/self/status")
	if _, rest, ok := strings.Cut(string(status), "VmHWM:"); ok {
		var kB int64
		if _, err := fmt.Sscan(rest, &kB); err == nil {
			return kB << 10
		}
	}
	var usage syscall.Rusage
	must(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	peak := int64(usage.Maxrss) //nolint:unconvert // it has 32 bits on some systems
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}

package diagnose

import (
	"fmt"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/units"
)

const (
	fewestCycles = 10
	heavyGC      = 0.2 // of the processors' busy time
	gcAdvice     = "Allocate less there: reuse buffers (sync.Pool), size slices and maps in advance, and keep values from escaping. With memory to spare, a higher GOGC buys fewer cycles."
)

// gcLoad is what collecting costs.
type gcLoad struct {
	share float64 // of the busy time
	wall  time.Duration
	busy  float64 // the mean number of processors at work
}

func (f *facts) gcLoad() (load gcLoad) {
	gc, p := &f.Trace.GC, f.Trace.Processors
	if p == nil {
		return load
	}
	var paused time.Duration
	for _, pauses := range gc.Pauses {
		if isGCPause(pauses.Reason) {
			paused += pauses.Total
		}
	}
	work, program := gc.Background+gc.Assist+gc.Sweep, p.Program+p.Syscall
	// Workers only hold the program up as far as there is no core to spare for them.
	full := min(1, f.share(work+program)/f.cores)
	parallel := max(1, f.share(program+gc.Assist+gc.Sweep+scaled(gc.Background, full)))
	load.share, load.busy = ratio(work+paused, work+program), f.share(work+program)
	load.wall = min(f.elapsed, paused+scaled(gc.Assist+gc.Sweep+scaled(gc.Background, full), 1/parallel))
	// An assist that finds no work waits for the workers, and only the path tells how much that delays.
	_, direct := f.onPath(func(l *analysis.Leg) bool { return strings.HasPrefix(l.State, "GC ") })
	load.wall = min(f.elapsed, max(load.wall, paused+direct.Total))
	return load
}

func isGCPause(reason string) bool { return strings.HasPrefix(reason, "GC ") }

func (f *facts) gcIsHeavy(load gcLoad, cycles int64) bool {
	return f.Trace.GC.Cycles >= cycles && load.share >= heavyGC && f.share(load.wall) >= 0.1 && load.wall >= noticeable && load.busy >= 0.5
}

func gcPressure(f *facts) *Finding {
	load, gc := f.gcLoad(), &f.Trace.GC
	if !f.gcIsHeavy(load, fewestCycles) {
		return nil
	}
	culprit, blamed := f.allocator()
	found := &Finding{
		Summary: fmt.Sprintf("The GC ran %s and took %s of the processors' busy time.%s", units.Plural(gc.Cycles, "time"), units.Percent(load.share), blamed),
		Advice:  gcAdvice, Culprit: culprit, CostKind: Wall, Cost: load.wall,
		Evidence: evidence{"cycles": float64(gc.Cycles), "gc_share": load.share, "assist_ns": float64(gc.Assist), "background_ns": float64(gc.Background)},
		Command:  f.command("report", "-show", "gc,memory"),
	}
	return found.during(f.window)
}

func gcInMetrics(f *facts) *Finding {
	m := f.Digest.Metrics
	if m == nil || m.GCShare == nil || m.GCCycles == nil || m.CPUTime == nil || *m.GCCycles < fewestCycles || f.share(*m.CPUTime) < 0.5 {
		return nil
	}
	// The runtime's share includes marking on processors that had nothing else to do.
	all, _ := f.metric("/cpu/classes/gc/total:cpu-seconds")
	idle, _ := f.metric("/cpu/classes/gc/mark/idle:cpu-seconds")
	share := *m.GCShare * (1 - ratio(idle.Last-idle.First, all.Last-all.First))
	if share < heavyGC {
		return nil
	}
	culprit, blamed := f.allocator()
	return &Finding{
		Summary: fmt.Sprintf("The GC ran %s and took %s of the CPU time.%s", units.Plural(*m.GCCycles, "time"), units.Percent(share), blamed),
		Advice:  gcAdvice, Culprit: culprit, CostKind: Wall, Severity: Medium,
		Evidence: evidence{"cycles": float64(*m.GCCycles), "gc_share": share},
		Command:  f.command("report", "-show", "memory,metrics"),
	}
}

// allocator returns who makes the garbage, and a sentence about it if the recording tells.
func (f *facts) allocator() (analysis.Place, string) {
	if m := f.Digest.Memory; m != nil && m.Allocated != nil && len(m.Allocated.ByBytes) > 0 && m.Allocated.ByBytes[0].Samples >= 10 {
		top := m.Allocated.ByBytes[0]
		return top.Place, fmt.Sprintf(" %s allocates %s of %s.", name(top.Place), units.Share(top.Bytes, m.Allocated.Bytes), units.Bytes(m.Allocated.Bytes))
	}
	return f.allocatorInTrace()
}

func (f *facts) allocatorInTrace() (analysis.Place, string) {
	if f.Signals == nil || len(f.AllocatedIn) == 0 {
		return analysis.Place{}, ""
	}
	culprit, share := culpritOf(f.AllocatedIn)
	return culprit, fmt.Sprintf(" %s is behind about %s of the allocation, to judge by who sets it off.", name(culprit), units.Percent(share))
}

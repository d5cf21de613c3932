package compare

import (
	"cmp"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/analysis/gc"
	"github.com/goscope/goscope/internal/base/uniq"
)

// State is the time in one state, summed over the program's goroutines.
type State struct {
	Name string  `json:"name"`
	Time *Change `json:"time_ns"`
}

// GC is what garbage collection cost. Without traces, only Cycles is known.
type GC struct {
	Cycles   *Change `json:"cycles,omitempty"`
	STW      *Change `json:"stw_ns,omitempty"`
	Work     *Change `json:"work_ns,omitempty"`
	Assist   *Change `json:"assist_ns,omitempty"`
	PeakHeap *Change `json:"peak_heap_bytes,omitempty"`
}

func (c *Comparison) compareTraces() {
	was, is := c.old.Trace, c.new.Trace
	if c.inBoth("time by state, GC work and tasks", was != nil, is != nil) {
		c.compareLatencies()
		if c.tracesAddUp() {
			c.compareStates()
			c.compareGC()
			return
		}
		c.leaveOut("time by state and GC work", partialTrace)
	}
	if c.old.Digest.Metrics != nil && c.new.Digest.Metrics != nil {
		cycles := c.fromSources("GC cycles", c.cycles, source{"metrics", counter("/gc/cycles/total:gc-cycles")})
		if cycles != nil {
			c.GC = &GC{Cycles: cycles}
		}
	}
}

func (c *Comparison) compareLatencies() {
	if was, is := c.old.Trace, c.new.Trace; was != nil && is != nil {
		c.Tasks, c.Regions = latencies(c.old.tasks(), c.new.tasks()), latencies(was.Regions, is.Regions)
	}
}

const partialTrace = "a trace covers only part of its recording"

// tracesAddUp reports whether sums over the two traces can be put on the basis.
func (c *Comparison) tracesAddUp() bool {
	if c.Basis.Per == InTotal {
		return !c.old.traceIsPartial() && !c.new.traceIsPartial()
	}
	return c.old.Trace.Trace.Duration > 0 && c.new.Trace.Trace.Duration > 0
}

func (c *Comparison) tracedTime(was, is time.Duration) *Change {
	return c.sum(timeOver(was, c.old.Trace.Trace.Duration), timeOver(is, c.new.Trace.Trace.Duration))
}

func (c *Comparison) compareStates() {
	was, is := timeByState(c.old.Trace), timeByState(c.new.Trace)
	c.States = []State{}
	for _, name := range uniq.Keys(was, is) {
		if was[name] > 0 || is[name] > 0 {
			c.States = append(c.States, State{name, c.tracedTime(was[name], is[name])})
		}
	}
	slices.SortStableFunc(c.States, func(a, b State) int { return cmp.Compare(b.Time.size(), a.Time.size()) })
}

func timeByState(s *analysis.Summary) map[string]time.Duration {
	times := map[string]time.Duration{}
	for _, g := range s.Groups {
		if g.Runtime {
			continue
		}
		times["running"] += g.Exec
		times["sched wait"] += g.SchedWait
		times["syscall"] += g.Syscall
		for reason, blocked := range g.Block {
			times[reason] += blocked
		}
	}
	return times
}

func (c *Comparison) compareGC() {
	was, is := c.old.Trace.GC, c.new.Trace.GC
	work := func(gc gc.GC) time.Duration { return gc.Background + gc.IdleMark + gc.Assist + gc.Sweep }
	c.GC = &GC{
		Cycles: c.cycles(amount{value: float64(was.Cycles), span: c.old.Trace.Trace.Duration},
			amount{value: float64(is.Cycles), span: c.new.Trace.Trace.Duration}),
		STW:    c.tracedTime(was.STW, is.STW),
		Work:   c.tracedTime(work(was), work(is)),
		Assist: c.tracedTime(was.Assist, is.Assist),
	}
	if was.Heap != nil && is.Heap != nil {
		// Below the runtime's smallest goal, the peak says only when the program stopped.
		const slack = 4 << 20
		c.GC.PeakHeap = level(amount{value: float64(was.Heap.Peak), slack: slack}, amount{value: float64(is.Heap.Peak)})
	}
}

// cycles allows for one that falls just inside or outside.
func (c *Comparison) cycles(was, is amount) *Change {
	was.slack, is.slack = 1, 1
	return c.sum(was, is)
}

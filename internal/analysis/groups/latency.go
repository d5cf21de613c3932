package groups

import (
	"time"

	"github.com/goscope/goscope/internal/base/histogram"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

// SchedLatency is the wall time from becoming runnable to running, per wait of
// the program's own goroutines.
type SchedLatency struct {
	Count int64 `json:"count"`
	*histogram.Distribution
	Causes []LatencyCause `json:"causes"`
}

// LatencyCause is the waits that began in one way.
type LatencyCause struct {
	Cause string `json:"cause"`
	Count int64  `json:"count"`
	*histogram.Distribution
}

var latencyCauses = []struct {
	opener trace.Kind
	name   string
}{
	{trace.GoUnblock, "woken"},
	{trace.GoCreate, "created"},
	{trace.GoStop, "preempted"},
	{trace.SyscallEnd, "back from syscall"},
}

// schedLatency is fed by the goroutines consumer, which knows whose a wait is.
// The runtime's are left out: its sweeper alone can yield a million times a second.
type schedLatency struct {
	byOpener [trace.GoCut]histogram.Histogram
	// firsts holds, by slot, the wait of a goroutine from before the trace that
	// has yet to show what it runs.
	firsts []firstWait
}

type firstWait struct {
	length time.Duration
	opener trace.Kind
	held   bool
}

// add takes a GoStart.
func (a *schedLatency) add(e *trace.Event, m membership) {
	if m.origin == unknownOrigin {
		if first := slab.Grow(&a.firsts, e.G); !first.held {
			*first = firstWait{e.Time - e.Since(), e.Opener, true}
			return
		}
	}
	if !m.runtime {
		a.byOpener[e.Opener].Add(e.Time - e.Since())
	}
}

// retire must be called when a goroutine's slot becomes free.
func (a *schedLatency) retire(g slab.Slot, m membership) {
	if int(g) < len(a.firsts) && a.firsts[g].held {
		a.firsts[g].held = false
		if !m.runtime {
			a.byOpener[a.firsts[g].opener].Add(a.firsts[g].length)
		}
	}
}

func (a *schedLatency) result() SchedLatency {
	var all histogram.Histogram
	causes := []LatencyCause{}
	for _, cause := range latencyCauses {
		if h := &a.byOpener[cause.opener]; h.Count() > 0 {
			all.Merge(h)
			causes = append(causes, LatencyCause{cause.name, h.Count(), h.Distribution()})
		}
	}
	return SchedLatency{all.Count(), all.Distribution(), causes}
}

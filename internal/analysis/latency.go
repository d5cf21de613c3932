package analysis

import (
	"github.com/goscope/goscope/internal/histogram"
	"github.com/goscope/goscope/internal/trace"
)

// SchedLatency is the wall time from becoming runnable to running, per wait.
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

type schedLatency struct {
	window   Window
	byOpener [trace.GoCut]histogram.Histogram
}

func (a *schedLatency) Consume(c *trace.Chunk) {
	for _, e := range c.Of(trace.Kinds(trace.GoStart)) {
		if a.window.holds(e.Since(), e.Time) {
			a.byOpener[e.Opener].Add(e.Time - e.Since())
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

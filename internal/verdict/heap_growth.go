package verdict

import (
	"fmt"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/gc"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/metrics"
	"github.com/goscope/goscope/internal/format/trace"
)

// HeapGrowth is a live heap that does not level off.
const HeapGrowth ID = "heap-growth"

// reading is the size of the live heap at a time.
type reading struct {
	at   time.Duration
	live float64
}

// heapGrowth proposes a live heap that does not level off, in the trace or over the longer time that metrics cover.
func heapGrowth(f *facts) []candidate {
	return append(f.growthInTrace(), f.growthInMetrics()...)
}

func (f *facts) growthInTrace() []candidate {
	if len(f.Cycles) < 3 {
		return nil
	}
	var readings []reading
	for _, c := range f.Cycles {
		readings = append(readings, reading{c.End - f.window.From, float64(c.Live)})
	}
	// A growing heap is collected ever more rarely. Of what came since, as much is taken to live as did last time.
	last := f.Cycles[len(f.Cycles)-1]
	survival := min(1, max(0, ratio(float64(last.Live)-float64(last.Previous),
		float64(last.Before)-float64(last.Previous))))
	if slices.ContainsFunc(f.Begun, func(c gc.Cause) bool {
		return forcesGC(c.Stack) && c.Span.To > f.Cycles[len(f.Cycles)-2].End
	}) {
		survival = 0 // a forced cycle tends to mark the end of a phase
	}
	since := max(0, float64(f.LastHeap)-float64(last.Live))
	if !keepsGrowing(append(readings, reading{f.window.Length(), float64(last.Live) + survival*since}),
		f.window.Length()) {
		return nil
	}
	span := trace.Window{From: f.Cycles[0].End, To: last.End}
	return f.proposeGrowth(readings[0], readings[len(readings)-1], f.window.Length(), span)
}

func (f *facts) growthInMetrics() []candidate {
	m := f.Digest.Metrics
	if m == nil || f.tracedMostOf(m.Duration) {
		return nil
	}
	i := slices.IndexFunc(m.Series, func(s metrics.Series) bool { return s.Name == "live heap" })
	if i < 0 {
		return nil
	}
	var readings []reading
	for step, live := range m.Series[i].Steps {
		if n := len(readings); live > 0 && (n == 0 || live != readings[n-1].live) {
			at := m.Duration * time.Duration(step+1) / time.Duration(len(m.Series[i].Steps))
			readings = append(readings, reading{at, live})
		}
	}
	if len(readings) < 3 || !keepsGrowing(readings, m.Duration) {
		return nil
	}
	return f.proposeGrowth(readings[0], readings[len(readings)-1], m.Duration, trace.Window{})
}

// keepsGrowing reports whether each quarter of the time adds its part. A cache that warms up does not.
func keepsGrowing(readings []reading, elapsed time.Duration) bool {
	at := func(t time.Duration) float64 {
		i := slices.IndexFunc(readings, func(r reading) bool { return r.at >= t })
		switch i {
		case -1:
			return readings[len(readings)-1].live
		case 0:
			return readings[0].live
		}
		a, b := readings[i-1], readings[i]
		return a.live + (b.live-a.live)*ratio(t-a.at, b.at-a.at)
	}
	growth := at(elapsed) - at(0)
	for quarter := range time.Duration(4) {
		if from := elapsed * quarter / 4; at(from+elapsed/4)-at(from) < growth/10 && quarter > 0 {
			return false
		}
	}
	return growth > 0
}

func (f *facts) proposeGrowth(first, last reading, watched time.Duration, span trace.Window) []candidate {
	growth := last.live - first.live
	if growth < leastGrowth || growth < first.live/4 || watched < time.Second/2 {
		return nil
	}
	rate := growth / (last.at - first.at).Seconds()
	var c candidate
	c.CostKind, c.Severity = NoCost, Medium
	c.Summary = fmt.Sprintf("The live heap grew from %s to %s, by %s a second, and had not levelled off at the end.",
		units.Bytes(int64(first.live)), units.Bytes(int64(last.live)), units.Bytes(int64(rate)))
	if inUse := weighSamples(f.Digest.Whole.InUse); float64(weight(inUse)) > growth/4 {
		inUse = f.weightsAsParts(inUse).weighted()
		c.Places = f.locate(inUse)
		c.Summary += fmt.Sprintf(" %s of what is in use was allocated in %s.",
			units.Percent(shareUnder(inUse, c.Places)), where(c.Places))
	} else if len(f.AllocatedIn) > 0 {
		c.Places = f.locate(f.AllocatedIn)
		c.Summary += fmt.Sprintf(" Most is allocated in %s; a heap profile would tell what stays.", where(c.Places))
	}
	c.Advice = "Find what still points to those objects, often a map or slice that is only added to, " +
		"and give it a bound or an expiry. A job that must hold all its input grows like this too."
	c.Evidence = evidence{"first_live_bytes": first.live, "last_live_bytes": last.live, "bytes_per_second": rate}
	c.Command = f.command("report", "-show", "gc,memory")
	return []candidate{c.during(span)}
}

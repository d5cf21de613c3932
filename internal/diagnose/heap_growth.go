package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/metrics"
	"github.com/goscope/goscope/internal/units"
)

// reading is the size of the live heap at a time.
type reading struct {
	at   time.Duration
	live float64
}

func heapGrowth(f *facts) *Finding {
	if len(f.Cycles) < 3 {
		return nil
	}
	var readings []reading
	for _, c := range f.Cycles {
		readings = append(readings, reading{c.End - f.window.From, float64(c.Live)})
	}
	// A growing heap is collected ever more rarely. Of what came since, as much is taken to live as did last time.
	last := f.Cycles[len(f.Cycles)-1]
	survival := min(1, max(0, ratio(float64(last.Live)-float64(last.Previous), float64(last.Before)-float64(last.Previous))))
	if slices.ContainsFunc(f.Begun, func(c analysis.Cause) bool { return forcesGC(c.Stack) && c.Span.To > f.Cycles[len(f.Cycles)-2].End }) {
		survival = 0 // a forced cycle tends to mark the end of a phase
	}
	since := max(0, float64(f.LastHeap)-float64(last.Live))
	if !keepsGrowing(append(readings, reading{f.elapsed, float64(last.Live) + survival*since}), f.elapsed) {
		return nil
	}
	found := f.growthFinding(readings[0], readings[len(readings)-1])
	if found == nil {
		return nil
	}
	if found.Culprit == (analysis.Place{}) {
		found.Culprit, _ = culpritOf(f.AllocatedIn)
		found.Summary += fmt.Sprintf(" Most is allocated in %s; a heap profile would tell what stays.", name(found.Culprit))
	}
	return found.during(analysis.Window{From: f.Cycles[0].End, To: last.End})
}

func heapInMetrics(f *facts) *Finding {
	m := f.Digest.Metrics
	if m == nil {
		return nil
	}
	i := slices.IndexFunc(m.Series, func(s metrics.Series) bool { return s.Name == "live heap" })
	if i < 0 {
		return nil
	}
	var readings []reading
	for step, live := range m.Series[i].Steps {
		if n := len(readings); live > 0 && (n == 0 || live != readings[n-1].live) {
			readings = append(readings, reading{m.Duration * time.Duration(step+1) / time.Duration(len(m.Series[i].Steps)), live})
		}
	}
	if len(readings) < 3 || !keepsGrowing(readings, m.Duration) {
		return nil
	}
	return f.growthFinding(readings[0], readings[len(readings)-1])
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

func (f *facts) growthFinding(first, last reading) *Finding {
	const least = 24 << 20
	growth := last.live - first.live
	if growth < least || growth < first.live/4 || f.elapsed < 500*time.Millisecond {
		return nil
	}
	rate := growth / (last.at - first.at).Seconds()
	found := &Finding{
		Summary: fmt.Sprintf("The live heap grew from %s to %s, by %s a second, and had not levelled off at the end.",
			units.Bytes(int64(first.live)), units.Bytes(int64(last.live)), units.Bytes(int64(rate))),
		Advice:   "Find what still points to those objects, often a map or slice that is only added to, and give it a bound or an expiry. A job that must hold all its input grows like this too.",
		CostKind: NoCost, Severity: Medium,
		Evidence: evidence{"first_live_bytes": first.live, "last_live_bytes": last.live, "bytes_per_second": rate},
		Command:  f.command("report", "-show", "gc,memory"),
	}
	if m := f.Digest.Memory; m != nil && m.InUse != nil && len(m.InUse.ByBytes) > 0 && m.InUse.Bytes > int64(growth/4) {
		top := m.InUse.ByBytes[0]
		found.Culprit = top.Place
		found.Summary += fmt.Sprintf(" %s allocated %s of what is in use.", name(top.Place), units.Share(top.Bytes, m.InUse.Bytes))
	}
	return found
}

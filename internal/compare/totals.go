package compare

import (
	"slices"
	"time"

	"github.com/goscope/goscope/internal/format/metrics"
	"github.com/goscope/goscope/internal/format/profile"
)

// source is one way to measure a figure. Ways differ a little, so both sides must use the same.
type source struct {
	name string
	read func(*Input) (amount, bool)
}

var (
	elapsedSources = []source{{"trace", elapsedInTrace}, {"manifest", elapsedInManifest}, {"profile", elapsedInProfile}}
	cpuSources     = []source{{"manifest", cpuInManifest}, {"metrics", cpuInMetrics}, {"profile", totalOf(profile.CPU)}}
)

func (c *Comparison) compareTotals() {
	c.compareElapsed()
	c.CPU = c.fromSources("CPU time", c.sum, cpuSources...)
	c.Allocated = c.fromSources("allocated bytes", c.sum, c.allocSources()...)
	c.allowForRecorder()
	c.InUse = c.fromSources("memory in use", level, source{"profile", totalOf(profile.Heap)})
	c.Goroutines = c.fromSources("goroutines", level, source{"profile", totalOf(profile.Goroutine)})
}

// compareElapsed leaves out the length of a window, unless totals were asked for, which takes it for a whole run.
func (c *Comparison) compareElapsed() {
	switch {
	case c.Basis.Per == InTotal, c.Basis.Per == PerTask && !c.hasWindow():
		c.Elapsed = c.fromSources("elapsed time", c.sum, elapsedSources...)
	case c.Old.Covers == WholeRun && c.New.Covers == WholeRun:
		c.Elapsed = c.fromSources("elapsed time", level, elapsedSources...)
		if c.Elapsed != nil {
			c.Elapsed.Per = InTotal
		}
	}
}

const noSpan = "it covers all since the process started, a time of unknown length"

// fromSources compares a figure by the first source that serves both sides.
func (c *Comparison) fromSources(what string, compare func(was, is amount) *Change, sources ...source) *Change {
	var inOld, inNew bool
	why := "the two measure it in different ways"
	for _, s := range sources {
		was, hasOld := s.read(c.old)
		is, hasNew := s.read(c.new)
		inOld, inNew = inOld || hasOld, inNew || hasNew
		if !hasOld || !hasNew {
			continue
		}
		if change := compare(was, is); change != nil {
			change.Source = s.name
			return change
		}
		why = noSpan
	}
	if c.inBoth(what, inOld, inNew) {
		c.leaveOut(what, why)
	}
	return nil
}

func elapsedInTrace(in *Input) (amount, bool) {
	return timeOver(in.length(), in.length()), in.Trace != nil && !in.traceIsPartial()
}

func elapsedInManifest(in *Input) (amount, bool) {
	length := in.Manifest.Length()
	return timeOver(length, length), length > 0
}

func elapsedInProfile(in *Input) (amount, bool) {
	// A CPU profile's duration includes the wait for Go's profiler to stop.
	const stopping = 200 * time.Millisecond
	p := in.Profiles[profile.CPU]
	if p == nil {
		return amount{}, false
	}
	return amount{value: float64(p.Duration), span: p.Duration, slack: float64(stopping)}, p.Duration > 0
}

func cpuInManifest(in *Input) (amount, bool) {
	return timeOver(in.Manifest.CPUTime, in.Manifest.Length()), in.Manifest.CPUTime > 0
}

func cpuInMetrics(in *Input) (amount, bool) {
	m := in.Digest.Metrics
	if m == nil || m.CPUTime == nil {
		return amount{}, false
	}
	return timeOver(*m.CPUTime, m.Duration), m.Duration > 0
}

// counter reads what one of the runtime's counters gained.
func counter(name string) func(*Input) (amount, bool) {
	return func(in *Input) (amount, bool) {
		m := in.Digest.Metrics
		if m == nil || m.Duration <= 0 {
			return amount{}, false
		}
		i := slices.IndexFunc(m.Values, func(v metrics.Change) bool { return v.Name == name })
		if i < 0 || m.Values[i].Last < m.Values[i].First {
			return amount{}, false
		}
		if in.coverage() == WholeRun {
			// Readings that stop early, as after a crash, miss part of the run.
			isWhole := m.Duration >= in.length()*9/10-50*time.Millisecond
			return amount{value: m.Values[i].Last, span: m.Duration}, isWhole
		}
		return amount{value: m.Values[i].Last - m.Values[i].First, span: m.Duration}, true
	}
}

func totalOf(t profile.Type) func(*Input) (amount, bool) {
	return func(in *Input) (amount, bool) {
		p := in.Profiles[t]
		if p == nil || isDifference(p) {
			return amount{}, false
		}
		total, _ := p.Total()
		return in.amountOf(p, profile.Row{Flat: total}), true
	}
}

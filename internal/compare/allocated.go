package compare

import (
	"math"

	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
)

var countedAllocs = counter("/gc/heap/allocs:bytes")

// allocSources prefers the exact count, unless that includes the megabytes which writing profiles takes.
func (c *Comparison) allocSources() []source {
	sampled := source{"profile", sampledAllocs}
	if c.old.countsRecorder() || c.new.countsRecorder() {
		return []source{sampled}
	}
	return []source{{"metrics", countedAllocs}, sampled}
}

func (in *Input) countsRecorder() bool {
	return in.Manifest.Producer == recording.ByAttach || in.Manifest.Producer == recording.ByLibrary
}

func sampledAllocs(in *Input) (amount, bool) {
	a, ok := totalOf(profile.Allocs)(in)
	if !ok {
		return a, false
	}
	step := float64(in.Profiles[profile.Allocs].BytesPerSample())
	if step == 0 && a.value == 0 { // the profiler was off
		return a, false
	}
	if step > 1 {
		a.doubt = a.variance + step*step // a profile without samples is not exact either
	}
	// A continuous or flight recorder runs no GC, so its profile lags. The count shows by how much at most.
	lags := in.Manifest.Producer == recording.ByLibrary && !in.Manifest.Keep
	if counted, ok := countedAllocs(in); ok && lags {
		lag := (counted.value - a.value) / gateDeviations
		a.doubt += lag * lag
	}
	return a, true
}

// gateDeviations makes a gate on samples wrong about once in 40, for growth of just the limit.
const gateDeviations = 2

// TooCoarseFor reports whether the samples leave open on which side of a limit the growth lies.
func (c *Change) TooCoarseFor(limit float64) bool {
	factor := 1 + limit
	return math.Abs(c.New-factor*c.Old) < gateDeviations*math.Sqrt(c.newDoubt+factor*factor*c.oldDoubt)
}

// allowForRecorder notes where only one side's allocated bytes include the recorder's.
func (c *Comparison) allowForRecorder() {
	change := c.Allocated
	bothRun := c.old.Manifest.Producer == recording.ByRun && c.new.Manifest.Producer == recording.ByRun
	if change == nil || change.Source != "metrics" || !bothRun || c.old.isEarlyRun() == c.new.isEarlyRun() {
		return
	}
	side, in, excess := "old", c.old, &change.OldExcess
	if c.new.isEarlyRun() {
		side, in, excess = "new", c.new, &change.NewExcess
	}
	const atStart, perSecond = 3e6, 0.1e6 // a program that only sleeps shows 2.4 MB, and 6 kB a second
	span := in.Digest.Metrics.Duration
	*excess = (atStart + perSecond*span.Seconds()) / c.Basis.divisor(in, span)
	c.caveat("%s: an earlier goscope made it, so its allocated bytes include the recorder's, 2.5 MB or more", side)
}

// isEarlyRun knows that the releases of run that count their own allocations list no modules.
func (in *Input) isEarlyRun() bool {
	return len(in.Manifest.Modules.Own)+len(in.Manifest.Modules.Dependencies) == 0
}

package compare

import (
	"cmp"
	"slices"

	"github.com/goscope/goscope/internal/analysis/digest"
)

// stretch is the factor by which a machine that was short of CPU may have lengthened wall times, or 1.
func (in *Input) stretch() float64 {
	starved := slices.ContainsFunc(in.Digest.Caveats, func(c digest.Caveat) bool { return c.ID == digest.ShortOfCPU })
	if !starved || in.Trace == nil || in.Trace.Processors == nil || in.Trace.Trace.Duration == 0 {
		return 1
	}
	held := float64(in.Trace.Processors.Program+in.Trace.Processors.GC) / float64(in.Trace.Trace.Duration)
	for _, s := range cpuSources {
		if used, ok := s.read(in); ok && used.value > 0 {
			return max(1, held*float64(cmp.Or(used.span, in.Trace.Trace.Duration))/used.value)
		}
	}
	return 1
}

// excuse marks as noise the changes in wall time that the slower side's shortage of CPU would explain.
func (c *Comparison) excuse(changes ...*Change) {
	for _, change := range changes {
		if change == nil {
			continue
		}
		change.starved = change.New - change.New/c.newStretch
		if change.Old > change.New {
			change.starved = change.Old - change.Old/c.oldStretch
		}
		change.WithinNoise = change.WithinNoise || change.size() <= change.starved
	}
}

func (c *Comparison) excuseWallTimes() {
	c.excuse(c.Elapsed)
	for _, s := range c.States {
		c.excuse(s.Time)
	}
	if c.GC != nil {
		c.excuse(c.GC.STW, c.GC.Work, c.GC.Assist)
	}
	for _, l := range slices.Concat(c.Tasks, c.Regions) {
		c.excuse(l.P50, l.P90, l.P99)
	}
}

package compare

import (
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/format/profile"
)

// iterationsMayDiffer knows that package testing runs faster code more often, unless -benchtime is a count.
func (c *Comparison) iterationsMayDiffer() bool {
	if c.Basis.Per == PerTask || c.Basis.Per == PerOperation || !c.old.isBenchmark() && !c.new.isBenchmark() {
		return false
	}
	if len(c.old.Manifest.Command) <= 1 || len(c.new.Manifest.Command) <= 1 {
		return !c.Basis.Asked || c.Basis.Per != InTotal // only the user knows
	}
	differs := func(flag string) bool { return c.old.Manifest.TestFlag(flag) != c.new.Manifest.TestFlag(flag) }
	isCounted := strings.HasSuffix(c.old.Manifest.TestFlag("benchtime"), "x")
	return !isCounted || differs("benchtime") || differs("count") || differs("cpu")
}

func (in *Input) isBenchmark() bool {
	if in.Manifest.TestFlag("bench") != "" {
		return true
	}
	for _, p := range in.Profiles {
		if slices.ContainsFunc(p.Samples, inBenchmark) {
			return true
		}
	}
	return false
}

func inBenchmark(s profile.Sample) bool {
	const outermost = 4 // only the start of its goroutine lies outside that call
	return s.Stack[max(0, len(s.Stack)-outermost):].Has("testing.(*B).runN")
}

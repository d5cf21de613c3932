package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/profile"
)

func (c *Comparison) caveat(format string, args ...any) {
	c.Caveats = append(c.Caveats, fmt.Sprintf(format, args...))
}

// collectCaveats lists what, apart from the code, may have made the difference.
func (c *Comparison) collectCaveats() {
	was, is := c.old.Manifest, c.new.Manifest
	if differ(was.Service, is.Service) {
		c.caveat("the programs differ: %s, then %s", was.Service, is.Service)
	}
	if differ(was.GoVersion, is.GoVersion) {
		c.caveat("the versions of Go differ: %s, then %s", was.GoVersion, is.GoVersion)
	}
	if differ(c.old.processors(), c.new.processors()) {
		c.caveat("GOMAXPROCS differs: %d, then %d", c.old.processors(), c.new.processors())
	}
	if differ(was.Rates, is.Rates) {
		c.caveat("the profilers or their rates differ, and so does what recording cost")
	}
	if c.Elapsed != nil && c.hasWindow() {
		c.caveat("the elapsed time of a window is a result only if it ended when the work did")
	}
	a, b := c.old.Profiles[profile.Allocs], c.new.Profiles[profile.Allocs]
	if c.Basis.Per == InTotal && a != nil && b != nil && (a.Duration == 0) != (b.Duration == 0) {
		c.caveat("one heap profile covers a window, and the other all since the process started")
	}
	if c.IterationsMayDiffer {
		c.caveat("a benchmark's sums follow its number of iterations, which only -benchtime Nx holds equal")
	}
	if c.LostItsTests {
		c.caveat("only the old one ran any tests, or any benchmarks")
	} else if other := cmp.Or(c.FewerTests, c.MoreTests); other != "" {
		c.caveat("%s", other)
	}
	c.caveatsOf("old", c.old)
	c.caveatsOf("new", c.new)
}

// differ reports whether two facts are both known, and not the same.
func differ[T comparable](a, b T) bool {
	var unknown T
	return a != b && a != unknown && b != unknown
}

func (in *Input) processors() int {
	if in.Trace != nil && in.Trace.Processors != nil {
		return in.Trace.Processors.GOMAXPROCS
	}
	return in.Manifest.GOMAXPROCS
}

func (c *Comparison) caveatsOf(side string, in *Input) {
	if in.side().Failed() {
		c.caveat("%s: the program failed with status %d, so it may have done less work", side, in.Manifest.Exit.Status)
	}
	if in.Trace != nil && c.Basis.Per == PerTask && in.traceIsPartial() {
		c.caveat("%s: tasks were counted for only %s, and are taken to come at that rate throughout", side,
			units.Duration(in.Trace.Trace.Duration))
	}
	for _, caveat := range in.Digest.Caveats {
		// The noise of each row already allows for few samples, though not for none.
		noAllocations := in.Profiles[profile.Allocs] != nil && len(in.Profiles[profile.Allocs].Samples) == 0
		if slices.Contains([]string{digest.ShortOfCPU, "cpu-mismatch", "no-symbols"}, caveat.ID) ||
			caveat.ID == "few-heap-samples" && noAllocations {
			c.caveat("%s: %s", side, caveat.Text)
		}
	}
}

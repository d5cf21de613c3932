package compare

import (
	"path"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/format/profile"
)

// lostItsTests reports whether the old side ran tests or benchmarks, and the new side none.
func (c *Comparison) lostItsTests() bool {
	was, is := c.old.Profiles[profile.Block], c.new.Profiles[profile.Block]
	if was != nil && is != nil && c.new.isTest() {
		if slices.ContainsFunc(was.Samples, awaitsBenchmark) && !slices.ContainsFunc(is.Samples, awaitsBenchmark) {
			return true
		}
	}
	if !c.old.isTracedTest() || !c.new.isTracedTest() {
		return false
	}
	if c.new.goroutines() >= c.old.goroutines() {
		return false
	}
	return c.new.ranNoTest() || c.old.startedTests() && !c.new.startedTests()
}

// awaitsBenchmark matches a wait that includes a GC cycle, and so is too long for the block profile to miss.
func awaitsBenchmark(s profile.Sample) bool { return s.Stack.Has("testing.(*B).run1") }

func (in *Input) isTest() bool {
	return slices.ContainsFunc(in.Manifest.Command, func(arg string) bool { return strings.HasPrefix(arg, "-test.") })
}

func (in *Input) isTracedTest() bool {
	return in.isTest() && in.Trace != nil && !in.Trace.Trace.Partial
}

// ranNoTest knows that every test, benchmark and example starts a goroutine.
func (in *Input) ranNoTest() bool { return in.isTracedTest() && in.goroutines() <= 1 }

func (in *Input) goroutines() (count int64) {
	for _, group := range in.Trace.Groups {
		if !group.Runtime {
			count += group.Count
		}
	}
	return count
}

// startedTests tells the goroutines of tests from those that packages start as they initialise.
func (in *Input) startedTests() bool {
	for _, group := range in.Trace.Groups {
		at := group.CreatedAt
		if !group.Runtime && (path.Base(at.File) == "_testmain.go" || strings.HasSuffix(at.Func, ".TestMain")) {
			return true
		}
	}
	return false
}

package compare

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/analysis/groups"
	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/format/profile"
)

// lostItsTests reports whether the old side ran tests or benchmarks, and the new side none.
func (c *Comparison) lostItsTests() bool {
	if was, is, ok := c.benchmarkCounts(); ok && was > 0 && is == 0 {
		return true
	}
	if !c.old.isTracedTest() || !c.new.isTracedTest() || c.new.goroutines() >= c.old.goroutines() {
		return false
	}
	return c.new.ranNoTest() || c.old.startedTests() && !c.new.startedTests()
}

// otherTests goes by their names, or by the number of benchmarks where a recorder could not name them.
func (c *Comparison) otherTests() (fewer, more string) {
	oldTests, newTests := c.old.Manifest.Tests, c.new.Manifest.Tests
	if oldTests != nil && newTests != nil {
		return c.surplus("old", oldTests, newTests), c.surplus("new", newTests, oldTests)
	}
	was, is, ok := c.benchmarkCounts()
	switch {
	case ok && was > is:
		return "the old one ran more benchmarks", ""
	case ok && was < is:
		return "", "the new one ran more benchmarks"
	}
	return "", ""
}

// surplus names a test that one side ran and the other did not, or in a total, ran more often.
func (c *Comparison) surplus(side string, runs, others map[string]int) string {
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(runs))) { // a subtest says more than its test
		test, _, _ := strings.Cut(name, "/")
		_, listed := others[name]
		switch {
		case runs[name] == 0:
		case !listed && others[test] >= runs[test]: // it has another name there, as one with a time or an address does
		case others[name] == 0:
			return fmt.Sprintf("only the %s one ran %s", side, plaintext.Clean(name))
		case others[name] < runs[name] && c.Basis.Per == InTotal:
			return fmt.Sprintf("the %s one ran %s more often", side, plaintext.Clean(name))
		}
	}
	return ""
}

// benchmarkCounts counts a wait that includes a GC cycle, and so is too long for the block profile to miss.
func (c *Comparison) benchmarkCounts() (was, is int64, ok bool) {
	count := func(p *profile.Profile) (waits int64) {
		for _, s := range p.Samples {
			if len(s.Stack) > 1 && s.Stack[1].Func == "testing.(*B).run1" {
				waits += s.Count
			}
		}
		return waits
	}
	before, after := c.old.Profiles[profile.Block], c.new.Profiles[profile.Block]
	if before == nil || after == nil || !c.new.Manifest.IsTest() {
		return 0, 0, false
	}
	return count(before), count(after), true
}

func (in *Input) isTracedTest() bool {
	return in.Manifest.IsTest() && in.Trace != nil && !in.Trace.Trace.Partial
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
	return slices.ContainsFunc(in.Trace.Groups, func(g groups.Group) bool {
		at := g.CreatedAt
		return !g.Runtime && (path.Base(at.File) == "_testmain.go" || strings.HasSuffix(at.Func, ".TestMain"))
	})
}

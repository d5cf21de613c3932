package hang

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/format/dump"
	"github.com/goscope/goscope/internal/stack"
)

// Test is one that has begun and has not ended.
type Test struct {
	*dump.Group
	// Name has the subtest's too, if the dump tells it.
	Name string
	// Ran is 0 if it is not known.
	Ran, Wait time.Duration
	IsBlocked bool
}

// FindTests returns the tests that are under way, the longest wait first. It only counts those that wait their turn.
// Those that are known to be running, in the order of their names, tell the subtests.
func FindTests(m Snapshot, running []dump.Test) (tests []Test, waiting int64) {
	if !slices.ContainsFunc(m.Groups, func(g *dump.Group) bool { return testFunction(g.Stack) != "" }) {
		return nil, 0
	}
	groups, byID := m.groups(), map[uint64]*goroutine{}
	for _, g := range groups {
		for _, one := range g.members {
			byID[one.ID] = one
		}
	}
	for _, g := range groups {
		switch top := g.Stack[g.site].Func; {
		case testFunction(g.Stack) == "":
		case top == "testing.(*T).Parallel" || strings.HasSuffix(top, ").waitParallel"):
			waiting += g.Count
		case stack.Package(top) != "testing": // else it waits for a subtest
			one := slices.MaxFunc(g.members, func(a, b *goroutine) int { return cmp.Compare(a.Wait, b.Wait) })
			test := Test{Group: g.Group, Wait: one.Wait, IsBlocked: !g.activity.isBusy()}
			test.Name, test.Ran = nameOf(one, byID, running)
			tests = append(tests, test)
		}
	}
	slices.SortStableFunc(tests, func(a, b Test) int {
		return cmp.Or(cmp.Compare(b.Wait, a.Wait), cmp.Compare(oneIf(b.IsBlocked), oneIf(a.IsBlocked)))
	})
	return tests, waiting
}

// testFunction returns the outermost function that package testing has called, or "".
func testFunction(s stack.Stack) string {
	runner := slices.IndexFunc(s, func(f stack.Frame) bool {
		return f.Func == "testing.tRunner" || f.Func == "testing.fRunner" || f.Func == "testing.runExample"
	})
	for _, f := range slices.Backward(s[:max(0, runner)]) {
		if stack.Package(f.Func) != "testing" && !isWaitsOwn(f) {
			return f.Func
		}
	}
	return ""
}

// nameOf goes up from a subtest to its test, and then down the list of those that run as far as that is certain.
func nameOf(g *goroutine, byID map[uint64]*goroutine, running []dump.Test) (name string, ran time.Duration) {
	function := testFunction(g.Stack)
	for range len(byID) {
		g = byID[g.Parent]
		if g == nil || g.ID == 0 || testFunction(g.Stack) == "" {
			break
		}
		function = testFunction(g.Stack)
	}
	name, _, _ = strings.Cut(strings.TrimPrefix(function, stack.Package(function)+"."), ".")
	isItsOwn := func(test dump.Test) bool { return strings.HasPrefix(test.Name+"/", name+"/") }
	// A function that cleans up has left its test's frame behind.
	if len(running) > 0 && !slices.ContainsFunc(running, isItsOwn) &&
		strings.HasPrefix(running[len(running)-1].Name+"/", running[0].Name+"/") {
		name = running[0].Name
	}
	var last dump.Test
	for _, test := range running {
		if !isItsOwn(test) {
			continue
		}
		if last.Name != "" && !strings.HasPrefix(test.Name, last.Name+"/") { // one of several in parallel
			return name, last.Ran
		}
		last = test
	}
	return cmp.Or(last.Name, name), last.Ran
}

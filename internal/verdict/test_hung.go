package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/annotation"
	"github.com/goscope/goscope/internal/analysis/hang"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/dump"
	"github.com/goscope/goscope/internal/format/recording"
)

// HungTest is a test that was still under way when the time was up.
const HungTest ID = "hung-test"

// timeoutOfTests returns the -timeout that ended a test binary, or 0. A recording has the panic, but not its words.
func (f *facts) timeoutOfTests() time.Duration {
	timeout, _ := time.ParseDuration(f.Manifest.TestFlag("timeout")) // 0 if there is none
	if f.Manifest.Exit.Reason == recording.ExitPanic && f.Manifest.Length() >= timeout && !f.Windowed {
		return timeout
	}
	return f.dumped.Timeout()
}

// testsUnderWay prefers the trace, which has the waits. One that has only computed shows in the goroutine profile.
func (f *facts) testsUnderWay() (tests []hang.Test, waiting int64) {
	wasStopped := f.Manifest.Exit.Reason != "" && f.Manifest.Exit.Reason != recording.ExitNormal && !f.Windowed
	if f.dumped.Timeout() > 0 || !wasStopped || f.Trace == nil {
		return hang.FindTests(f.dumped, f.dumped.Tests)
	}
	var running []dump.Test
	for _, a := range f.Annotations {
		if a.Kind == annotation.KindTest && a.SoFar != nil {
			running = append(running, dump.Test{Name: a.Name, Ran: a.SoFar.Max})
		}
	}
	slices.SortFunc(running, func(a, b dump.Test) int { return cmp.Compare(a.Name, b.Name) })
	tests, waiting = hang.FindTests(f.traced, running)
	if len(tests) == 0 {
		return hang.FindTests(f.dumped, running)
	}
	return tests, waiting
}

func hungTest(f *facts) []candidate {
	timeout := f.timeoutOfTests()
	tests, waiting := f.testsUnderWay()
	if len(tests) == 0 {
		return nil
	}
	test := tests[0]
	// Without a timeout, a test hangs if it has been blocked for most of the time.
	hasWaited := test.IsBlocked && test.Wait >= max(stuckAfter, scaled(f.window.Length(), most))
	if timeout == 0 && (!hasWaited || f.dumped.Deadlocked() || f.Manifest.Exit.Reason == recording.ExitDeadlock) {
		return nil
	}
	var c candidate
	c.Places, c.Task, c.CostKind, c.Severity = f.locateOne(test.Stack), test.Name, NoCost, High
	c.Summary = fmt.Sprintf("%s has not ended: it %s in %v%s.",
		test.Name, doing(test.State), c.Culprit, forLong(test.Wait))
	c.Advice = "Find who is meant to end that wait, and why it does not in this test. " +
		"A deadline on the wait makes the test fail at once, with a message."
	if timeout > 0 {
		c.Summary = fmt.Sprintf("The tests timed out after %v. %s", timeout, c.Summary)
	}
	if test.Ran > 0 && ratio(test.Ran, timeout) < goodPart {
		c.Severity = Medium
		c.Summary += fmt.Sprintf(" It has run for only %s, so the tests before it took most of the time.",
			units.Duration(test.Ran))
		c.Advice = "Raise -timeout, or find the slow tests with 'goscope test', unless this one hangs too."
	}
	var others []string
	for _, other := range tests[1:] {
		others = append(others, fmt.Sprintf("%s in %v", other.Name, f.locateOne(other.Stack).Culprit))
	}
	if len(others) > 0 {
		c.Summary += " Also under way: " + units.FirstFew(others, mostPlaces) + "."
	}
	if waiting > 0 {
		c.Summary += fmt.Sprintf(" %s in t.Parallel %s only waiting for a turn.", units.Plural(waiting, "other test"),
			cmp.Or(map[int64]string{1: "is"}[waiting], "are"))
	}
	c.Evidence = evidence{"tests": float64(len(tests)), "waiting_their_turn": float64(waiting)}
	c.Command = f.command("report", "-show", "stacks")
	return []candidate{c}
}

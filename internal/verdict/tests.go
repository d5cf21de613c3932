package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/analysis/annotation"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Serial is what running a test binary's serial tests in parallel could save.
type Serial struct {
	// Tests set Time of the run's length, one after another.
	Tests int           `json:"tests"`
	Time  time.Duration `json:"time_ns"`
	// Saving is with AtOnce of them at a time, as -parallel has it, and Most with no such limit.
	AtOnce int           `json:"at_once"`
	Saving time.Duration `json:"saving_ns"`
	Most   time.Duration `json:"most_saving_ns"`
}

// testSubject returns OfElapsed unless package testing ran.
func (f *facts) testSubject() Subject {
	subject := OfElapsed
	for i := range f.Annotations {
		switch a := &f.Annotations[i]; {
		case f.isTimedLoop(a):
			return OfBenchmark
		case a.IsTest():
			subject = OfTests
		}
	}
	return subject
}

// isTimedLoop is false for a benchmark that has no result, such as one that only runs others.
func (f *facts) isTimedLoop(a *annotation.Annotation) bool {
	hasResult := func(run recording.BenchmarkRun) bool { return run.Name == a.Name }
	return a.IsBenchmark && len(a.ByStack) > 0 &&
		(f.Manifest.Producer == "" || slices.ContainsFunc(f.Manifest.Benchmarks, hasResult))
}

// openingOfTests is the start of the answer.
func (f *facts) openingOfTests() string {
	var phrases []string
	for i, test := range annotation.CriticalTests(f.Annotations) {
		if i < mostPlaces && f.share(test.Critical) >= minorShare {
			phrases = append(phrases, units.Share(test.Critical, f.elapsed.time)+" of it in "+test.Name)
		}
	}
	length := units.Duration(f.elapsed.time)
	if len(phrases) == 0 {
		return fmt.Sprintf("The run took %s, with no one test setting much of that. It spent", length)
	}
	return fmt.Sprintf("The run took %s, %s. It spent", length, listOf(phrases))
}

func openingOfBenchmarks(loops []*account, total time.Duration) string {
	if len(loops) == 1 {
		return fmt.Sprintf("The timed loop of %s took %s, and spent", loops[0].of.Name, units.Duration(total))
	}
	return fmt.Sprintf("The timed loops of %d benchmarks took %s, and spent", len(loops), units.Duration(total))
}

// serialTests returns nil if running them in parallel would save too little to matter.
func (f *facts) serialTests() *Serial {
	atOnce, _ := strconv.Atoi(f.Manifest.TestFlag("parallel")) // 0 if it is not given
	s := &Serial{AtOnce: max(1, cmp.Or(atOnce, f.Manifest.GOMAXPROCS, int(f.cores)))}
	var longest, computing time.Duration
	for _, test := range annotation.CriticalTests(f.Annotations) {
		if test.Parallel {
			continue
		}
		if ratio(test.Critical, test.Mean()*time.Duration(test.Count)) > most { // else it only runs subtests
			s.Tests++
		}
		s.Time, longest = s.Time+test.Critical, max(longest, test.Critical)
		computing += scaled(test.Critical, ratio(test.Spent[trace.Running.String()], test.Mean()))
	}
	s.Most = s.Time - max(longest, scaled(computing, 1/f.cores))
	s.Saving = min(s.Most, s.Time-s.Time/time.Duration(s.AtOnce))
	if s.Most < noticeableWall || f.share(s.Most) < worthShowing {
		return nil
	}
	return s
}

// putDownToTests names the test or benchmark that suffers most from each candidate.
// For benchmarks it drops what is not of their timed loops, or is what makes them loops.
func (f *facts) putDownToTests(candidates []*candidate) []*candidate {
	return slices.DeleteFunc(candidates, func(c *candidate) bool {
		if f.subject == OfBenchmark && (c.ID == UnderusedCores || c.ID == RepeatedCalls) {
			return true
		}
		if c.account != nil && c.account.of != nil || c.Cost == 0 || c.ID == Deadlock || c.ID == CPUStarved {
			return false
		}
		c.Task = cmp.Or(c.Task, f.testUnder(c.Culprit))
		return f.subject == OfBenchmark && (c.Task == "" || c.isAccounted)
	})
}

// testUnder returns the test or timed loop with the most time under a function, or "" if none has much.
func (f *facts) testUnder(culprit stack.Place) (name string) {
	var longest time.Duration
	for i := range f.Annotations {
		a := &f.Annotations[i]
		if a.Kind != annotation.KindTest || f.subject == OfBenchmark && !f.isTimedLoop(a) {
			continue
		}
		var under, all time.Duration
		for _, spent := range a.ByStack {
			all += spent.Total
			if spent.Stack.Has(culprit.Func) || spent.Waiter.Has(culprit.Func) {
				under += spent.Total
			}
		}
		if ratio(under, all) < minorShare {
			continue
		}
		// A subtest comes after its test, and says more if it has most of that one's time.
		time := scaled(a.Mean()*time.Duration(a.Count), ratio(under, all))
		if time > longest || strings.HasPrefix(a.Name, name+"/") && ratio(time, longest) > most {
			name, longest = a.Name, max(longest, time)
		}
	}
	return name
}

// endedTests returns the names of those whose runs have all ended.
func (f *facts) endedTests() map[string]bool {
	ended := map[string]bool{}
	for _, a := range f.Annotations {
		ended[a.Name] = a.IsTest() && a.Incomplete == 0
	}
	return ended
}

package annotation

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/analysis/history"
	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/analysis/tasks"
	"github.com/goscope/goscope/internal/format/trace"
)

// KindTest is that of tests and benchmarks.
const KindTest = "test"

// IsTest is false for a benchmark.
func (a *Annotation) IsTest() bool { return a.Kind == KindTest && !a.IsBenchmark }

// CriticalTests returns those that set the run's length, most of it first.
func CriticalTests(all []Annotation) []Annotation {
	tests := slices.DeleteFunc(slices.Clone(all), func(a Annotation) bool { return a.Critical == 0 })
	slices.SortStableFunc(tests, func(a, b Annotation) int { return cmp.Compare(b.Critical, a.Critical) })
	return tests
}

// testTotals joins the stretches of the tests or benchmarks of one name, each of which is a task in the trace.
type testTotals struct {
	isTest, isBenchmark, isParallel bool
	run                             *testRun // the latest
	stretches                       []Stretch
}

// testRun is the stretches of one run.
type testRun struct {
	// record is that of the first, or of one that is longer than all before it.
	record     tasks.Record
	function   trace.StackID
	length     time.Duration
	states     tally.Sparse
	incomplete bool
	stretches  history.Sample
}

// Stretch is a time in which a test was under way. In the trace it is a task.
type Stretch struct {
	trace.Window
	Task     trace.TaskID
	Complete bool
	name     trace.NameID
}

// stretchesPerTest is high, since a benchmark may stop its timer in each operation, and few of those have a CPU sample.
func (a *Consumer) stretchesPerTest() int { return sampledInAll / (4 + a.names) }

func (a *Consumer) addStretch(t *nameTotals, in *tasks.Record) {
	phase, kept := in.Task.TestPhase(), in.Within(a.opts.Window)
	if phase == trace.TestBegins || phase == trace.TimerBegins {
		a.endRun(t)
	}
	if t.run == nil || phase == trace.TimerIsReset {
		t.run = &testRun{function: in.Stack}
	}
	t.isTest, t.isBenchmark = true, phase.OfBenchmark()
	t.isParallel = t.isParallel || phase == trace.TestHasItsTurn
	run, length := t.run, kept.End-kept.Start
	if length >= run.length {
		run.record = kept
	}
	run.length += length
	run.incomplete = run.incomplete || !kept.Complete
	if kept.Complete {
		run.states.Merge(in.States)
		run.stretches.Add(a.stretchesPerTest(), a.history.At(a.chunk, in.Event), length)
	}
	if !t.isBenchmark {
		t.addTrips(in)
		stretch := Stretch{trace.Window{From: kept.Start, To: kept.End}, in.Task, kept.Complete, in.Name}
		a.testStretches, t.stretches = append(a.testStretches, stretch), append(t.stretches, stretch)
	}
}

// endRun counts the latest run, if there is one, as an instance.
func (a *Consumer) endRun(t *nameTotals) {
	run := t.run
	if run == nil {
		return
	}
	t.run = nil
	whole := run.record
	whole.End, whole.Complete, whole.States = whole.Start+run.length, !run.incomplete, &run.states
	t.slowest.Add(a.opts.Top, tally.Rank{Length: run.length, Start: whole.Start}, whole)
	if run.incomplete {
		t.incomplete.Add(run.length)
		return
	}
	t.addComplete(&run.states, run.function, run.length)
	for _, stretch := range run.stretches.ByLot() {
		t.sample.Add(a.stretchesPerTest(), stretch.End, stretch.Length)
	}
}

func (t *testTotals) describeTest(a *Annotation) {
	a.Kind, a.Parallel, a.IsBenchmark, a.Stretches = KindTest, t.isParallel, t.isBenchmark, t.stretches
	if len(a.Sites) > 0 {
		a.Handler = a.Sites[0].Place
	}
}

// criticalTimes returns, by name, how much of the run's length each test sets.
func (a *Consumer) criticalTimes(symbols trace.Symbols) map[string]time.Duration {
	slices.SortStableFunc(a.testStretches, func(x, y Stretch) int {
		return cmp.Or(cmp.Compare(x.To, y.To), cmp.Compare(y.From, x.From))
	})
	times := map[string]time.Duration{}
	// From the end, each test was waiting for the one that ended last before it began. Inside one,
	// so were its subtests.
	var divide func(stretches []Stretch, span trace.Window, prefix string) time.Duration
	divide = func(stretches []Stretch, span trace.Window, prefix string) (divided time.Duration) {
		for i := len(stretches) - 1; i >= 0 && stretches[i].To > span.From; i-- {
			s, name := stretches[i], symbols.Name(stretches[i].name)
			if s.To > span.To || !strings.HasPrefix(name, prefix) {
				continue
			}
			s.From = max(s.From, span.From)
			inSubtests := divide(stretches[:i], s.Window, name+"/")
			times[name] += s.Length() - inSubtests
			divided, span.To = divided+s.Length(), s.From
		}
		return divided
	}
	divide(a.testStretches, a.opts.Window, "")
	return times
}

package gate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/goscope/goscope/internal/compare"
	"github.com/goscope/goscope/internal/format/recording"
)

// Check is what became of a limit in one comparison.
type Check struct {
	Limit
	// Recording is set where there are several.
	Recording string `json:"recording,omitempty"`
	// Benchmark is set where the limit is on its operation.
	Benchmark string          `json:"benchmark,omitempty"`
	Outcome   Outcome         `json:"outcome"`
	Tripped   bool            `json:"tripped"`
	Change    *compare.Change `json:"change,omitempty"`
	// Error says why it could not be judged.
	Error string `json:"error,omitempty"`
}

// Diff is a difference, with what became of its limits.
type Diff struct {
	*compare.Diff
	Gates []Check `json:"gates"`
}

// Judge holds a difference to any number of limits.
func Judge(d *compare.Diff, limits []Limit) *Diff {
	judged := &Diff{Diff: d, Gates: []Check{}}
	for _, limit := range limits {
		judged.Gates = append(judged.Gates, Growth(limit, d.Each(), d.Lost)...)
	}
	return judged
}

const (
	noTests   = "the new run ran no test, or no benchmark; check -run and -bench"
	sameTests = "; choose the same ones with -run and -bench"
)

// Growth holds comparisons to a limit. A task need only be in one of them; other measures must be in all.
// Lost are the old input's recordings that could not be compared with a new one.
func Growth(l Limit, comparisons []*compare.Comparison, lost []string) (checks []Check) {
	for _, c := range comparisons {
		for _, check := range l.checksOf(c) {
			if len(comparisons)+len(lost) > 1 {
				check.Recording = c.Name()
			}
			checks = append(checks, check)
		}
	}
	ranAny := func(c *compare.Comparison) bool { return !c.New.RanNoTest }
	switch {
	case len(comparisons) > 0 && !slices.ContainsFunc(comparisons, ranAny):
		checks = []Check{l.unjudged(noTests)}
	case len(checks) > 0:
	case l.Task == "":
		checks = append(checks, l.unjudged("no task was completed on both sides"))
	default:
		checks = append(checks, l.unjudged("the two do not both have a trace with a task of that name"))
	}
	for _, name := range lost {
		check := l.unjudged("it could not be compared; see the warnings")
		check.Recording = name
		checks = append(checks, check)
	}
	return checks
}

func (l Limit) checksOf(c *compare.Comparison) (checks []Check) {
	byBenchmarks := c.GoesByBenchmarks() && l.Measure != P99
	var both doubts
	for _, pair := range c.Pairs() {
		if why := cmp.Or(badEnding(pair), l.obstacle(pair, byBenchmarks)); why != "" {
			return []Check{l.unjudged(why)}
		}
		if pair.Old.Failed() && pair.Old.Exit != pair.New.Exit {
			both.old = "the old run failed, so it may have done less work"
		}
		if pair.MoreTests != "" && !byBenchmarks {
			both.old = pair.MoreTests + sameTests
			// More work can only raise a total, but it can lower a mean or a percentile.
			if l.Measure == P99 || c.Basis.Per != compare.InTotal {
				return []Check{l.unjudged(both.old)}
			}
		}
	}
	if byBenchmarks {
		for _, b := range c.Benchmarks {
			changes := map[Measure]*compare.Change{Elapsed: b.Time, CPU: b.CPU, Allocated: b.Allocated}
			checks = append(checks, l.check(changes[l.Measure], both))
			checks[len(checks)-1].Benchmark = b.Name
		}
		return checks
	}
	if l.Measure != P99 {
		changes := map[Measure]*compare.Change{Elapsed: c.Elapsed, CPU: c.CPU, Allocated: c.Allocated}
		return []Check{l.check(changes[l.Measure], both)}
	}
	for _, task := range c.Tasks {
		if l.Task != "" && task.Name == l.Task || l.Task == "" && task.P99 != nil {
			checks = append(checks, Limit{P99, task.Name, l.Growth}.check(task.P99, unfinished(c, task)))
		}
	}
	return checks
}

// doubts say why a side's figure may be too low. A low old one cannot trip a gate, and a low new one cannot pass it.
type doubts struct{ old, new string }

func unfinished(c *compare.Comparison, task compare.Latency) (d doubts) {
	if task.P99 == nil {
		return d
	}
	if task.P99.OldAtLeast {
		d.old = fmt.Sprintf("%d of the old ones did not finish, so their p99 is not known", task.OldIncomplete)
	}
	// A window always cuts some short. A run that used to wait for them all does not, however young they are.
	abandoned := c.New.Covers == compare.WholeRun && task.OldIncomplete == 0 && 99*task.NewIncomplete > task.NewCount
	if task.P99.NewAtLeast || abandoned {
		d.new = fmt.Sprintf("%d of the new ones did not finish, so their p99 is not known", task.NewIncomplete)
	}
	return d
}

func (l Limit) check(change *compare.Change, d doubts) Check {
	if change == nil {
		return l.unjudged("it was not measured on both sides")
	}
	if change.TooCoarseFor(l.Growth) {
		return l.unjudged("the heap profile is too coarse to tell; record more work, or lower GODEBUG=memprofilerate")
	}
	const rounding = 1e-12 // growth of exactly the limit passes
	grew := change.Delta == nil || *change.Delta > l.Growth+rounding
	mayHaveGrown := change.OldExcess > 0 && change.New > (change.Old-change.OldExcess)*(1+l.Growth)
	mayHaveHeld := change.NewExcess > 0 && change.New-change.NewExcess <= change.Old*(1+l.Growth)
	if grew && mayHaveHeld || !grew && mayHaveGrown {
		return l.unjudged("only one side counts the recorder's allocations; record both with this goscope")
	}
	var r Result
	switch {
	case !grew:
		r = decide("", d.new)
	case d.old != "":
		r = decide("", d.old)
	case l.Measure != Allocated && change.Delta != nil && change.MayBeWithin(l.Growth):
		r = decide("", fmt.Sprintf("it grew by %.2f%%, which is over the limit by less than the noise; "+
			"'goscope bench' can tell, and so may more recordings", 100**change.Delta))
	default:
		r = decide("it grew", d.new)
	}
	if r.Outcome == NotJudged {
		return l.unjudged(r.Message)
	}
	return Check{Limit: l, Outcome: r.Outcome, Tripped: r.Outcome == Tripped, Change: change}
}

func (l Limit) unjudged(why string) Check { return Check{Limit: l, Outcome: NotJudged, Error: why} }

// badEnding says why the way that the runs ended leaves nothing to judge, or returns "".
func badEnding(c *compare.Comparison) string {
	was, is := c.Old, c.New
	switch {
	case is.Exit.Crashed() || is.Failed() && is.Exit != was.Exit:
		return fmt.Sprintf("the new run failed with status %d, so it may have done less work", is.Exit.Status)
	case was.Exit.Crashed():
		return fmt.Sprintf("the old run failed with status %d, so it may have done less work", was.Exit.Status)
	case is.Failed() && !c.Basis.Asked:
		return fmt.Sprintf("both runs failed with status %d, and either may have done less work; "+
			"if that is how the program ends, give -per", is.Exit.Status)
	case was.Execed || is.Execed:
		return "a recording ends " + recording.ExecWarning
	case c.LostItsTests:
		return noTests
	case c.FewerTests != "":
		return c.FewerTests + sameTests
	case was.Unfinished || is.Unfinished:
		return "a recording was never finished"
	case was.Exit.Reason == recording.ExitNormal && is.Exit.Reason != "" && is.Covers == compare.Window:
		if !c.Basis.Asked {
			return "the old run ended by itself and the new one was stopped; if that is meant, give -per"
		}
	}
	return ""
}

// obstacle says why the limit's measure shows nothing in a comparison, or returns "".
func (l Limit) obstacle(c *compare.Comparison, byBenchmarks bool) string {
	if byBenchmarks {
		return "" // their results are in the manifest
	}
	for _, s := range []compare.Side{c.Old, c.New} {
		if s.Incomplete {
			return "some of " + s.Path + " is missing; see the warnings"
		}
		// Without a manifest, the trace also gives the length of the input.
		restsOnTrace := l.Measure == P99 || c.Basis.Per == compare.PerTask || !s.HasManifest
		if s.PartialTrace && restsOnTrace {
			return "the trace of " + s.Path + " is damaged or cut short"
		}
	}
	isWindow := c.Old.Covers == compare.Window || c.New.Covers == compare.Window || c.Basis.Per == compare.PerSecond
	switch {
	case l.Measure != P99 && c.IterationsMayDiffer:
		return "a benchmark's totals follow its number of iterations; " +
			"record both with this goscope and leave out -per, or with the same -benchtime, such as 1000x"
	case l.Measure == Elapsed && c.Elapsed == nil && isWindow:
		return "the length of a window is chosen, so it is no result; if each ended when its work did, give -per total"
	}
	return ""
}

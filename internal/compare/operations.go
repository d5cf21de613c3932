package compare

import (
	"cmp"
	"slices"
	"time"

	"github.com/aclements/go-moremath/stats"

	"github.com/goscope/goscope/internal/analysis/annotation"
	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/uniq"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/stack"
)

// Benchmark is one that both sides ran, per operation and without its set-up.
type Benchmark struct {
	Name      string  `json:"name"`
	Time      *Change `json:"time_ns"`
	CPU       *Change `json:"cpu_time_ns"`
	Allocated *Change `json:"allocated_bytes"`
	Allocs    *Change `json:"allocs"`
	// Functions divide Time along the loop's critical path. They need both traces.
	Functions []Function `json:"functions"`
}

type run = recording.BenchmarkRun

// runsOf returns a benchmark's results, of which -count makes several.
func (in *Input) runsOf(name string) []run {
	return slices.DeleteFunc(slices.Clone(in.Manifest.Benchmarks), func(r run) bool {
		return r.Name != name || r.Ops <= 0
	})
}

func (c *Comparison) compareBenchmarks(top int) {
	for _, joined := range recording.JoinRuns(c.old.Manifest.Benchmarks) {
		was, is := c.old.runsOf(joined.Name), c.new.runsOf(joined.Name)
		if len(was) == 0 || len(is) == 0 {
			continue
		}
		change := func(of func(run) amount) *Change { return perOperation(meanOf(was, of), meanOf(is, of)) }
		b := Benchmark{
			Name: joined.Name,
			Time: change(func(r run) amount { return timeOver(r.Time, r.Time).over(float64(r.Ops)) }),
			CPU:  change(func(r run) amount { return timeOver(r.CPUTime, r.Time).over(float64(r.Ops)) }),
			// These are rounded down, as by go test, or the runtime's own few would be growth from zero.
			Allocated: change(func(r run) amount { return amount{value: float64(r.Bytes / r.Ops)} }),
			Allocs:    change(func(r run) amount { return amount{value: float64(r.Allocs / r.Ops)} }),
		}
		c.excuse(b.Time)
		b.Functions = mostChanged(c.timedFunctions(&b), top)
		c.Benchmarks = append(c.Benchmarks, b)
	}
}

func perOperation(was, is amount) *Change {
	change := level(was, is)
	change.Per = PerOperation
	return change
}

func meanOf(runs []run, of func(run) amount) (mean amount) {
	var sample stats.Sample
	for _, r := range runs {
		one := of(r)
		sample.Xs, mean.slack = append(sample.Xs, one.value), max(mean.slack, one.slack)
	}
	mean.value, mean.variance = sample.Mean(), sample.Variance()/float64(len(runs))
	return mean
}

func (c *Comparison) timedFunctions(b *Benchmark) []Function {
	olds, news := c.old.selfTimes(b.Name, b.Time.Old), c.new.selfTimes(b.Name, b.Time.New)
	functions := []Function{}
	if len(olds) == 0 || len(news) == 0 {
		return functions
	}
	for _, name := range uniq.Keys(olds, news) {
		at := cmp.Or(news[name].Place, olds[name].Place)
		if name != "" {
			change := perOperation(olds[name].amount, news[name].amount)
			functions = append(functions, Function{Func: name, File: at.File, Line: at.Line, Change: *change})
		}
	}
	return functions
}

type selfTime struct {
	stack.Place // the line with the most
	amount
}

// selfTimes divides the time of an operation among functions, each with the code of Go's library that it calls.
func (in *Input) selfTimes(benchmark string, perOperation float64) map[string]selfTime {
	if in.Trace == nil {
		return nil
	}
	i := slices.IndexFunc(in.Trace.Tasks, func(a annotation.Annotation) bool {
		return a.IsBenchmark && a.Name == benchmark
	})
	if i < 0 {
		return nil
	}
	var whole time.Duration
	times, period := map[string]selfTime{}, tally.SamplePeriod(in.Manifest.Rates.CPUHz)
	for _, spent := range in.Trace.Tasks[i].ByStack {
		at := spent.Stack.Place()
		t := times[at.Func]
		t.Place, t.value = cmp.Or(t.Place, at), t.value+float64(spent.Total)
		if spent.Reason.Executing() {
			t.variance += float64(spent.Total) * float64(period)
		}
		times[at.Func], whole = t, whole+spent.Total
	}
	for name, t := range times {
		times[name] = selfTime{t.Place, t.over(float64(whole) / perOperation)}
	}
	return times
}

// totalsPerOperation are those of one operation of each benchmark.
func (c *Comparison) totalsPerOperation() {
	total := func(of func(Benchmark) *Change) *Change {
		var was, is amount
		for _, b := range c.Benchmarks {
			was.value, is.value = was.value+of(b).Old, is.value+of(b).New
			was.slack += of(b).slack
		}
		change := perOperation(was, is)
		change.Source = "manifest"
		return change
	}
	c.Elapsed = total(func(b Benchmark) *Change { return b.Time })
	c.CPU = total(func(b Benchmark) *Change { return b.CPU })
	c.Allocated = total(func(b Benchmark) *Change { return b.Allocated })
	c.leaveOut("time by state, GC work and profiles", "they include the set-up; -per total compares them")
}

package annotation

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/analysis/history"
	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/analysis/tasks"
	"github.com/goscope/goscope/internal/base/histogram"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

type nameTotals struct {
	incomplete histogram.Histogram
	durations  histogram.Histogram
	times      tally.States
	slowest    tally.Top[tasks.Record]
	sample     history.Sample
	requestTotals
	testTotals

	sites     map[trace.StackID]*Site
	lastSite  *Site
	lastStack trace.StackID
}

// Limits on the time and memory that the paths of all tasks and regions together may take.
const (
	sampledPerName  = 4096
	sampledInAll    = 1 << 20
	entriesPerTails = 1 << 20
)

// Consumer adds up tasks and regions by name.
type Consumer struct {
	opts           Options
	tracker        *tasks.Tracker
	history        *history.History
	chunk          *trace.Chunk
	tasks, regions []*nameTotals // by NameID
	names          int
	testStretches  []Stretch
	// Chosen is zero unless the task of the options both begins and ends in the window.
	Chosen     history.Stretch
	ChosenName trace.NameID
}

// Options choose what the totals cover.
type Options struct {
	Window trace.Window
	// Top is how many of the slowest instances to keep for each name.
	Top int
	// Task, if set, is the one that the consumer keeps as Chosen.
	Task trace.TaskID
	// Modules tell which line of a stack is the user's.
	Modules stack.Modules
}

// Result is the tasks and regions of a trace, by falling time.
type Result struct {
	Tasks, Regions []Annotation
	Warnings       []string
}

// NewConsumer returns a consumer that must follow the history, in step.
func NewConsumer(opts Options, h *history.History) *Consumer {
	a := &Consumer{opts: opts, history: h}
	a.tracker = tasks.NewTracker(opts.Window, a)
	return a
}

// Consume implements [trace.Consumer].
func (a *Consumer) Consume(c *trace.Chunk) {
	a.chunk = c
	a.tracker.Consume(c)
}

// Works implements [tasks.Observer].
func (*Consumer) Works(slab.Slot, tasks.Role, trace.TaskID, trace.NameID, trace.Time, int) {}

// Closed counts an instance. One that reaches out of the window is incomplete,
// just as if the trace had no more than the window.
func (a *Consumer) Closed(in *tasks.Record) {
	window := a.opts.Window
	if !window.Touches(in.Start, in.End) {
		return
	}
	totals, duration := a.totalsOf(in), window.Overlap(in.Start, in.End)
	isWhole := in.Complete && window.Holds(in.Start, in.End)
	if isWhole && in.IsTask && in.Task == a.opts.Task {
		a.Chosen = history.Stretch{End: a.history.At(a.chunk, in.Event), Length: duration}
		a.ChosenName = in.Name
	}
	if in.IsTask && !in.Older && in.Task.TestPhase() != trace.NoTest {
		a.addStretch(totals, in)
		return
	}
	totals.addRequest(in)
	if isWhole {
		totals.addComplete(in.States, in.Stack, duration)
		totals.addTrips(in)
		totals.sample.Add(min(sampledPerName, sampledInAll/a.names), a.history.At(a.chunk, in.Event), duration)
	} else {
		totals.incomplete.Add(duration)
	}
	if rank := (tally.Rank{Length: duration, Start: in.Start}); totals.slowest.Wants(rank) {
		totals.slowest.Add(a.opts.Top, rank, in.Within(window))
	}
}

func (a *Consumer) totalsOf(in *tasks.Record) *nameTotals {
	byName := &a.regions
	if in.IsTask {
		byName = &a.tasks
	}
	totals := slab.Grow(byName, slab.Slot(in.Name))
	if *totals == nil {
		*totals = &nameTotals{sites: map[trace.StackID]*Site{}}
		(*totals).handlers, (*totals).trips = map[trace.FrameID]int64{}, map[trace.StackID]*tasks.RoundTrips{}
		a.names++
	}
	return *totals
}

func (t *nameTotals) addComplete(states *tally.Sparse, begun trace.StackID, duration time.Duration) {
	t.durations.Add(duration)
	states.AddTo(&t.times)
	t.site(begun).add(Site{Count: 1, Total: duration, Max: duration})
}

func (t *nameTotals) site(stack trace.StackID) *Site {
	if t.lastSite == nil || t.lastStack != stack {
		if t.sites[stack] == nil {
			t.sites[stack] = new(Site)
		}
		t.lastSite, t.lastStack = t.sites[stack], stack
	}
	return t.lastSite
}

func (s *Site) add(other Site) {
	s.Count += other.Count
	s.Total += other.Total
	s.Max = max(s.Max, other.Max)
}

// Result is good once the trace has ended. The walker finds the tails.
func (a *Consumer) Result(w *critical.Walker, symbols trace.Symbols) Result {
	a.joinOlderRequests(symbols)
	result := Result{
		Tasks: a.list(true, a.tasks, w, symbols), Regions: a.list(false, a.regions, w, symbols),
		Warnings: a.tracker.Warnings(symbols),
	}
	critical := a.criticalTimes(symbols)
	for i := range result.Tasks {
		task := &result.Tasks[i]
		task.Critical = critical[task.Name]
		if task.IsBenchmark {
			task.ByStack = w.WholeSample(task.sample)
		} else {
			task.ByStack = w.EvenSample(task.sample, len(result.Tasks))
		}
		task.divideTime()
	}
	return result
}

func (a *Consumer) list(areTasks bool, byName []*nameTotals, w *critical.Walker, symbols trace.Symbols) []Annotation {
	list := []Annotation{}
	weight := map[string]time.Duration{}
	for id, totals := range byName {
		if totals == nil {
			continue
		}
		a.endRun(totals)
		one := Annotation{
			Name: tasks.NameOf(trace.NameID(id), symbols), IsTask: areTasks,
			Count:      totals.durations.Count() + totals.incomplete.Count(),
			Incomplete: totals.incomplete.Count(), SoFar: totals.incomplete.Distribution(),
			States: totals.times.Breakdown().Measured(), Sites: totals.mergedSites(symbols),
			Slowest: tally.Best(&totals.slowest, a.opts.Top, func(in *tasks.Record) tasks.Instance {
				return in.Export(symbols)
			}),
			sample: &totals.sample,
		}
		one.Distribution, one.AtLeast = withIncomplete(&totals.durations, &totals.incomplete)
		if areTasks {
			totals.describe(&one, a.opts.Modules, symbols)
		}
		if totals.isTest {
			totals.describeTest(&one)
		} else {
			one.Tail = w.Tail(&totals.sample, entriesPerTails/a.names)
		}
		// A single request that never ends is a stream or a watch, as a rule.
		if !one.IsRequest || one.Count > 1 {
			weight[one.Name] = totals.incomplete.Max()
		}
		if one.Distribution != nil {
			weight[one.Name] += one.Total
		}
		list = append(list, one)
	}
	slices.SortStableFunc(list, func(a, b Annotation) int { return cmp.Compare(weight[b.Name], weight[a.Name]) })
	return list
}

func (t *nameTotals) mergedSites(symbols trace.Symbols) []Site {
	byPlace := map[stack.Place]Site{}
	for frames, totals := range t.sites {
		place := symbols.Stack(frames).Innermost(func(f stack.Frame) bool {
			return stack.Package(f.Func) != "runtime/trace" && !stack.IsSpanMachinery(f.Func)
		})
		if site := byPlace[place]; place != (stack.Place{}) {
			site.Place = place
			site.add(*totals)
			byPlace[place] = site
		}
	}
	sites := slices.AppendSeq([]Site{}, maps.Values(byPlace))
	slices.SortFunc(sites, func(a, b Site) int { return cmp.Or(cmp.Compare(b.Total, a.Total), a.Compare(b.Place)) })
	return sites
}

package analysis

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/base/histogram"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

type annotationTotals struct {
	incomplete histogram.Histogram
	durations  histogram.Histogram
	times      times
	slowest    top[instance]
	episodes   episodes

	sites     map[trace.StackID]*Site
	lastSite  *Site
	lastStack trace.StackID
}

// Limits on the time and memory that the paths of all tasks and regions together may take.
const (
	episodesPerName = 4096
	episodesInAll   = 1 << 20
	entriesPerTails = 1 << 20
)

// totalsConsumer adds up tasks and regions by name.
type totalsConsumer struct {
	opts           totalsOptions
	tracker        *annotations
	history        *history
	chunk          *trace.Chunk
	tasks, regions []*annotationTotals // by NameID
	names          int
	chosen         episode
}

// totalsOptions choose what the totals cover.
type totalsOptions struct {
	Window Window
	// Top is how many of the slowest instances to keep for each name.
	Top int
	// Task, if set, is the one that the result has as Chosen.
	Task trace.TaskID
}

// totalsResult is the tasks and regions of a trace, by falling time.
type totalsResult struct {
	Tasks, Regions []Annotation
	// Chosen is zero unless the task of the options both begins and ends in the window.
	Chosen   episode
	Warnings []string
}

// newTotals returns a consumer that must follow the history, in step.
func newTotals(opts totalsOptions, h *history) *totalsConsumer {
	a := &totalsConsumer{opts: opts, history: h}
	a.tracker = newAnnotations(opts.Window, a)
	return a
}

func (a *totalsConsumer) Consume(c *trace.Chunk) {
	a.chunk = c
	a.tracker.Consume(c)
}

// Works implements [tasks.Observer].
func (*totalsConsumer) Works(slab.Slot, role, trace.TaskID, trace.NameID, trace.Time, int) {}

// Closed counts an instance. One that reaches out of the window is incomplete,
// just as if the trace had no more than the window.
func (a *totalsConsumer) Closed(in *instance) {
	window := a.opts.Window
	if !window.touches(in.start, in.end) {
		return
	}
	totals, duration := a.totalsOf(in), window.overlap(in.start, in.end)
	if in.complete && window.holds(in.start, in.end) {
		end := a.history.At(a.chunk, in.Event)
		totals.durations.Add(duration)
		in.ledger.addTo(&totals.times)
		totals.site(in.stack).add(Site{Count: 1, Total: duration, Max: duration})
		totals.episodes.add(min(episodesPerName, episodesInAll/a.names), end, duration)
		if in.IsTask && in.task == a.opts.Task {
			a.chosen = episode{end: end, length: duration}
		}
	} else {
		totals.incomplete.Add(duration)
	}
	if totals.slowest.wants(duration) {
		totals.slowest.add(a.opts.Top, duration, in.Within(window))
	}
}

func (a *totalsConsumer) totalsOf(in *instance) *annotationTotals {
	byName := &a.regions
	if in.IsTask {
		byName = &a.tasks
	}
	totals := slab.Grow(byName, slab.Slot(in.Name))
	if *totals == nil {
		*totals = &annotationTotals{sites: map[trace.StackID]*Site{}}
		a.names++
	}
	return *totals
}

func (t *annotationTotals) site(stack trace.StackID) *Site {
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

// result is good once the trace has ended. The walker finds the tails.
func (a *totalsConsumer) result(w *walker, symbols trace.Symbols) totalsResult {
	result := totalsResult{
		Tasks: a.list("task", a.tasks, w, symbols), Regions: a.list("region", a.regions, w, symbols),
		Chosen: a.chosen, Warnings: a.tracker.warnings(symbols),
	}
	for i := range result.Tasks {
		task := &result.Tasks[i]
		task.Legs = w.evenSample(task.episodes, len(result.Tasks))
	}
	return result
}

func (a *totalsConsumer) list(kind string, byName []*annotationTotals, w *walker, symbols trace.Symbols) []Annotation {
	list := []Annotation{}
	weight := map[string]time.Duration{}
	for id, totals := range byName {
		if totals == nil {
			continue
		}
		one := Annotation{
			Name: NameOf(trace.NameID(id), symbols), Kind: kind,
			Count:      totals.durations.Count() + totals.incomplete.Count(),
			Incomplete: totals.incomplete.Count(), SoFar: totals.incomplete.Distribution(),
			States: totals.times.breakdown().Measured(), Sites: totals.mergedSites(symbols),
			Slowest: best(&totals.slowest, a.opts.Top, func(in *instance) Instance { return in.export(symbols) }),
			Tail:    w.tail(&totals.episodes, entriesPerTails/a.names), episodes: &totals.episodes,
		}
		one.Distribution, one.AtLeast = withIncomplete(&totals.durations, &totals.incomplete)
		weight[one.Name] = totals.incomplete.Max()
		if one.Distribution != nil {
			weight[one.Name] += one.Total
		}
		list = append(list, one)
	}
	slices.SortStableFunc(list, func(a, b Annotation) int { return cmp.Compare(weight[b.Name], weight[a.Name]) })
	return list
}

func (t *annotationTotals) mergedSites(symbols trace.Symbols) []Site {
	byPlace := map[stack.Place]Site{}
	for frames, totals := range t.sites {
		place := symbols.Stack(frames).Innermost(func(f stack.Frame) bool {
			return stack.Package(f.Func) != "runtime/trace" && !isSpanMachinery(f.Func)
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

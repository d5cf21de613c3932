package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/base/histogram"
	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Annotation sums up the tasks, or the regions, of one name. An incomplete one counts in the
// percentiles and the maximum with what it is known to have lasted, and in nothing else.
type Annotation struct {
	Name       string `json:"name"`
	Count      int64  `json:"count"`
	Incomplete int64  `json:"incomplete"`
	*histogram.Distribution
	AtLeast AtLeast `json:"at_least,omitzero"`
	// SoFar is the distribution of the incomplete ones alone.
	SoFar   *histogram.Distribution `json:"-"`
	States  *Breakdown              `json:"states,omitempty"`
	Sites   []Site                  `json:"sites"`
	Slowest []Instance              `json:"slowest"`
	Tail    *Tail                   `json:"tail,omitempty"`
	// Kind is "task" or "region".
	Kind string `json:"-"`
	// Legs are the critical paths of an even sample of a task's instances.
	Legs []Leg `json:"-"`

	episodes *episodes
}

// Site is a statement that begins tasks or regions, with its complete ones.
type Site struct {
	stack.Place
	Count int64         `json:"count"`
	Total time.Duration `json:"total_ns"`
	Max   time.Duration `json:"max_ns"`
}

// Instance is one task or region. An incomplete one lasted at least its Duration.
type Instance struct {
	Task       trace.TaskID  `json:"task,omitempty"`
	Parent     trace.TaskID  `json:"parent_task,omitempty"`
	Goroutine  uint64        `json:"goroutine"`
	Start      trace.Time    `json:"start_ns"`
	Duration   time.Duration `json:"duration_ns"`
	Incomplete bool          `json:"incomplete"`
	States     *Breakdown    `json:"states,omitempty"`
	Logs       []LogEntry    `json:"logs,omitzero"`
	// TraceID is that of the distributed trace, for a task that stands for a span.
	TraceID TraceID `json:"trace_id,omitzero"`
}

type instance struct {
	task, parent trace.TaskID
	region       RegionID
	goroutine    uint64
	stack        trace.StackID
	start, end   trace.Time
	complete     bool
	ledger       *ledger // nil for one that began before the trace
	logs         []taskLog
	messages     []byte
}

// olderName stands for the name of a task that began before the trace: only its
// beginning carries the real one.
const olderName = trace.NameID(trace.MaxNames + 1000)

const olderTaskName = "(began before the trace)"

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

// record counts an instance that has closed. One that reaches out of the
// window is incomplete, just as if the trace had no more than the window.
func (a *annotations) record(byName *[]*annotationTotals, name trace.NameID, in *instance) {
	if a.each != nil {
		a.each(byName == &a.taskTotals, name, *in)
		return
	}
	window := a.opts.Window
	if !window.touches(in.start, in.end) {
		return
	}
	entry := slab.Grow(byName, slab.Slot(name))
	if *entry == nil {
		*entry = &annotationTotals{sites: map[trace.StackID]*Site{}}
		a.names++
	}
	totals, duration := *entry, window.overlap(in.start, in.end)
	in.complete = in.complete && window.holds(in.start, in.end)
	if in.complete {
		totals.durations.Add(duration)
		in.ledger.addTo(&totals.times)
		totals.site(in.stack).add(Site{Count: 1, Total: duration, Max: duration})
		totals.episodes.add(min(episodesPerName, episodesInAll/a.names), a.here, duration)
		if in.task == a.opts.Task && byName == &a.taskTotals {
			a.chosen = episode{end: a.here, length: duration}
		}
	} else {
		totals.incomplete.Add(duration)
	}
	if totals.slowest.wants(duration) {
		kept := *in
		kept.start, kept.end = window.clamp(in.start), window.clamp(in.end)
		kept.logs, kept.messages = slices.Clone(in.logs), slices.Clone(in.messages)
		kept.ledger = new(ledger)
		if in.complete {
			kept.ledger.set(in.ledger)
		}
		totals.slowest.add(a.opts.Top, duration, kept)
	}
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

func (a *annotations) result(kind string, byName []*annotationTotals, symbols trace.Symbols) []Annotation {
	list := []Annotation{}
	weight := map[string]time.Duration{}
	for id, totals := range byName {
		if totals == nil {
			continue
		}
		annotation := Annotation{
			Name: olderTaskName, Count: totals.durations.Count() + totals.incomplete.Count(),
			Incomplete: totals.incomplete.Count(), SoFar: totals.incomplete.Distribution(),
			Sites: totals.mergedSites(symbols), Kind: kind, episodes: &totals.episodes,
			Slowest: best(&totals.slowest, a.opts.Top, func(in *instance) Instance { return in.export(symbols) }),
		}
		annotation.Distribution, annotation.AtLeast = withIncomplete(&totals.durations, &totals.incomplete)
		if trace.NameID(id) != olderName {
			annotation.Name = symbols.Name(trace.NameID(id))
		}
		weight[annotation.Name] = totals.incomplete.Max()
		if annotation.Distribution != nil {
			annotation.States = measured(totals.times.breakdown())
			weight[annotation.Name] += annotation.Total
		}
		list = append(list, annotation)
	}
	slices.SortStableFunc(list, func(a, b Annotation) int { return cmp.Compare(weight[b.Name], weight[a.Name]) })
	return list
}

// measured returns nil for a task for which no goroutine is known to have worked.
func measured(b Breakdown) *Breakdown {
	if b.Total == 0 {
		return nil
	}
	return &b
}

func (t *annotationTotals) mergedSites(symbols trace.Symbols) []Site {
	byPlace := map[stack.Place]Site{}
	for frames, totals := range t.sites {
		place := innermost(symbols.Stack(frames), func(name, _ string) bool {
			return stack.Package(name) != "runtime/trace" && !isSpanMachinery(name)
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

func (in *instance) export(symbols trace.Symbols) Instance {
	out := Instance{
		Task: in.task, Parent: in.parent, Goroutine: in.goroutine,
		Start: in.start, Duration: in.end - in.start, Incomplete: !in.complete,
	}
	if in.complete {
		out.States = measured(in.ledger.breakdown())
	}
	start := 0
	for _, log := range in.logs {
		out.Logs = append(out.Logs, LogEntry{log.time, in.task, symbols.Name(log.category), plaintext.Clean(string(in.messages[start:log.end]))})
		start = log.end
	}
	out.TraceID = spanOf(out.Logs).Trace
	return out
}

func (a *annotations) warnings(symbols trace.Symbols) []string {
	const most = 5
	var warnings []string
	for complaint, count := range a.complaints {
		warnings = append(warnings, complaint.warning(count, symbols))
	}
	slices.Sort(warnings)
	if len(warnings) > most {
		return append(warnings[:most], fmt.Sprintf("and %d more warnings about tasks and regions", len(warnings)-most))
	}
	return warnings
}

// Package groups puts goroutines in groups by the function that they run, and adds up their time by state.
package groups

import (
	"cmp"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Group is the goroutines that run one function. Its times are sums over them.
type Group struct {
	Name  string `json:"name"`
	Count int64  `json:"count"`
	// Runtime marks the goroutines of the runtime, the profilers and the recorder.
	Runtime bool `json:"runtime"`
	// Alive counts those that had not exited at the end.
	Alive int64 `json:"alive"`
	// CreatedAt is the statement that started most of them.
	CreatedAt stack.Place `json:"created_at,omitzero"`
	tally.Breakdown
	Goroutines []Goroutine `json:"goroutines"`

	rank time.Duration
}

// Goroutine is one goroutine. Its times add up to its life within the window.
type Goroutine struct {
	ID    uint64     `json:"id"`
	Start trace.Time `json:"start_ns"`
	Alive bool       `json:"alive"`
	tally.Breakdown
}

// Options choose what the groups cover, and which goroutines they list.
type Options struct {
	Window trace.Window
	// Top is how many goroutines each group lists, and RankBy the states by whose time they are chosen.
	Top    int
	RankBy trace.StateSet
	// Goroutine, if not 0, is the id of the only one to list.
	Goroutine uint64
}

// Result is the goroutines of a trace.
type Result struct {
	// Groups has the user's first.
	Groups  []Group
	Latency SchedLatency
	// Users is the time of the user's goroutines, and All that of all of them.
	Users, All tally.States
}

// Consumer books every span to its goroutine, and each goroutine to its origin when it ends.
type Consumer struct {
	opts    Options
	origins *Grouper
	latency schedLatency
	live    []liveGoroutine // by slot
	totals  []originTotals  // by originID
}

type liveGoroutine struct {
	tally.Sparse
	id    uint64
	start trace.Time
	// introduced is later than the start for one from before the trace.
	introduced trace.Time
	// detached says that it is a C thread's, and between two calls into Go at the window's end.
	detached bool
}

type endedGoroutine struct {
	liveGoroutine
	alive bool
}

type originTotals struct {
	count, alive int64
	times        tally.States
	top          tally.Top[endedGoroutine]
}

// NewConsumer returns a consumer that has seen no event.
func NewConsumer(opts Options) *Consumer {
	return &Consumer{opts: opts, origins: NewGrouper(), live: make([]liveGoroutine, 1)}
}

const comesOrGoes trace.KindSet = 1<<trace.GoDetach | 1<<trace.GoAttach | 1<<trace.GoExit | 1<<trace.GoCut

// Consume implements [trace.Consumer].
func (a *Consumer) Consume(c *trace.Chunk) {
	trace.Warm(a.live, c)
	trace.Warm(a.origins.live, c)
	window, events := a.opts.Window, c.Events()
	for i := range events {
		e := &events[i]
		switch {
		case e.From != trace.NotExist:
			g, d := &a.live[e.G], window.Overlap(e.Since(), e.Time)
			if !g.AddToColumn(e.From, d) {
				g.AddNew(e.From, d)
			}
			if e.Kind == trace.GoStart && window.Holds(e.Since(), e.Time) {
				a.latency.add(e, a.origins.live[e.G])
			}
		case e.Kind == trace.GoCreate:
			a.introduce(e, e.Time, &c.Symbols)
		case e.Kind == trace.GoFound:
			a.introduce(e, 0, &c.Symbols)
		}
		if a.origins.canLearnFrom(e) {
			a.origins.learn(e, &c.Symbols)
		}
		switch {
		case !comesOrGoes.Has(e.Kind):
		case e.Kind >= trace.GoExit:
			a.retire(e)
		case e.Time <= window.To:
			a.live[e.G].detached = e.Kind == trace.GoDetach
		}
	}
}

func (a *Consumer) introduce(e *trace.Event, start trace.Time, symbols *trace.Symbols) {
	g := slab.Grow(&a.live, e.G)
	g.Reset()
	g.id, g.start, g.introduced, g.detached = e.GoID(), start, e.Time, false
	a.origins.introduce(e, symbols)
}

func (a *Consumer) retire(e *trace.Event) {
	a.origins.forget(e.G)
	a.latency.retire(e.G, a.origins.live[e.G])
	g, window := &a.live[e.G], a.opts.Window
	if !window.Touches(g.start, e.Time) {
		return
	}
	totals := slab.Grow(&a.totals, slab.Slot(a.origins.live[e.G].origin))
	totals.count++
	alive := !g.detached && (e.Kind == trace.GoCut || e.Time > window.To)
	if alive {
		totals.alive++
	}
	rank := tally.Rank{Start: g.introduced}
	for s, d := range g.All() {
		totals.times[s] += d
		if a.opts.RankBy.Has(s) {
			rank.Length += d
		}
	}
	if totals.top.Wants(rank) && (a.opts.Goroutine == 0 || a.opts.Goroutine == g.id) {
		totals.top.Add(a.opts.Top, rank, endedGoroutine{*g, alive})
	}
}

// Grouper returns the one that the consumer feeds.
func (a *Consumer) Grouper() *Grouper { return a.origins }

// Result is good once the trace has ended.
func (a *Consumer) Result() *Result {
	type merged struct {
		originTotals
		site      stack.Place
		siteCount int64
	}
	byName, names := map[string]*merged{}, a.origins.Names()
	for id := range a.totals {
		totals := &a.totals[id]
		if totals.count == 0 {
			continue
		}
		m := byName[names[id]]
		if m == nil {
			m = new(merged)
			byName[names[id]] = m
		}
		m.count += totals.count
		m.alive += totals.alive
		m.times.Merge(&totals.times)
		m.top.Merge(a.opts.Top, &totals.top)
		if site := a.origins.list[id].site; site != (stack.Place{}) && totals.count > m.siteCount {
			m.site, m.siteCount = site, totals.count
		}
	}
	result := &Result{Groups: []Group{}, Latency: a.latency.result()}
	for name, m := range byName {
		group := Group{
			Name: name, Count: m.count, Runtime: stack.StartsRuntimeGoroutine(name), Alive: m.alive, CreatedAt: m.site,
			Breakdown: m.times.Breakdown(),
			Goroutines: tally.Best(&m.top, a.opts.Top, func(g *endedGoroutine) Goroutine {
				return Goroutine{g.id, a.opts.Window.Clamp(g.start), g.alive, g.Breakdown()}
			}),
		}
		for s, d := range m.times {
			if a.opts.RankBy.Has(trace.State(s)) {
				group.rank += d
			}
		}
		result.All.Merge(&m.times)
		if !group.Runtime {
			result.Users.Merge(&m.times)
		}
		result.Groups = append(result.Groups, group)
	}
	slices.SortFunc(result.Groups, compareGroups)
	return result
}

func compareGroups(a, b Group) int {
	switch {
	case a.Runtime == b.Runtime:
		return cmp.Or(cmp.Compare(b.rank, a.rank), cmp.Compare(a.Name, b.Name))
	case a.Runtime:
		return 1
	}
	return -1
}

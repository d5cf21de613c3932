package probe

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/base/histogram"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/capture/probe/gobin"
)

// Result is what the probes saw. docs/reference/probe.md documents its fields.
type Result struct {
	Warnings []string      `json:"warnings"`
	PID      int           `json:"pid"`
	Duration time.Duration `json:"duration_ns"`
	Calls    []Calls       `json:"calls"`
}

// Cost is what probing adds to a call, and how much of that its time includes.
type Cost struct {
	PerCall  time.Duration `json:"per_call_ns"`
	Included time.Duration `json:"included_ns"`
}

// costs are those of a function with a frame, and of one without.
type costs struct{ framed, frameless Cost }

// of returns nil for a function that is only counted, and so has one probe a call.
func (c *costs) of(f gobin.Func) *Cost {
	switch {
	case c == nil || untimed(f) != "":
		return nil
	case slices.ContainsFunc(f.Bodies, func(b gobin.Body) bool { return b.Stepped }):
		return &c.frameless
	}
	return &c.framed
}

// Calls are those of one function.
type Calls struct {
	Func                    string   `json:"func"`
	Count                   int64    `json:"count"`
	Incomplete              int64    `json:"incomplete"`
	Unmatched               int64    `json:"unmatched_returns"`
	Cost                    *Cost    `json:"cost,omitempty"`
	InlinedInto             []string `json:"inlined_into"`
	*histogram.Distribution          // nil if no call was timed
	Slowest                 []Call   `json:"slowest"`
}

// Call is one call. Its start counts from the start of the probing.
type Call struct {
	Start    time.Duration `json:"start_ns"`
	Duration time.Duration `json:"duration_ns"`
}

// counters are kept in the kernel for each function, and so lose nothing.
type counters struct{ Begun, Timed, Total, Unmatched int64 }

// tally gathers the single calls of a function.
type tally struct {
	times   histogram.Histogram
	slowest []Call
}

func (t *tally) add(call Call, top int) {
	t.times.Add(call.Duration)
	i, _ := slices.BinarySearchFunc(t.slowest, call, func(a, b Call) int { return cmp.Compare(b.Duration, a.Duration) })
	if i < top {
		t.slowest = slices.Insert(t.slowest[:min(len(t.slowest), top-1)], i, call)
	}
}

func (p *Plan) result(counts []counters, tallies []tally, cost *costs) *Result {
	r := &Result{Warnings: slices.Clone(p.Warnings)}
	for i, f := range p.Funcs {
		n, t := counts[i], &tallies[i]
		calls := Calls{
			Func: f.Name, Cost: cost.of(f), Count: n.Begun, Unmatched: n.Unmatched,
			Distribution: t.times.Distribution(), InlinedInto: append([]string{}, f.InlinedInto...),
			Slowest: append([]Call{}, t.slowest...),
		}
		if untimed(f) == "" {
			calls.Incomplete = n.Begun - n.Timed
		}
		if calls.Distribution != nil {
			calls.Total = time.Duration(n.Total)
		}
		if lost := n.Timed - t.times.Count(); lost > 0 {
			r.Warnings = append(r.Warnings, fmt.Sprintf("goscope fell behind: "+
				"the percentiles, histogram and slowest calls of %s lack %s; its count and total lack none",
				f.Name, units.Plural(lost, "call")))
		}
		r.Calls = append(r.Calls, calls)
	}
	total := func(c Calls) time.Duration {
		if c.Distribution == nil {
			return 0
		}
		return c.Total
	}
	slices.SortStableFunc(r.Calls, func(a, b Calls) int {
		return cmp.Or(cmp.Compare(total(b), total(a)), cmp.Compare(b.Count, a.Count))
	})
	return r
}

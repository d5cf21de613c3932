package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/goscope/goscope/internal/analysis/annotation"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/stack"
	"github.com/goscope/goscope/internal/verdict"
)

func (t *text) isServer() bool { return t.isAbout(verdict.OfRequests) }

// hasOwnTable reports whether a task is an endpoint, a test or a benchmark.
func (t *text) hasOwnTable(a annotation.Annotation) bool {
	return a.IsRequest && t.isServer() || a.Kind == annotation.KindTest
}

// endpoints lists a server's requests, those with the most time in all first.
func (t *text) endpoints() {
	rows, callsInRow := 10, 3
	if t.brevity >= withOneFinding {
		rows, callsInRow = 4, 1
	}
	if t.brevity == withoutDetails {
		callsInRow = 0
	}
	all := slices.DeleteFunc(slices.Clone(t.Tasks), func(a annotation.Annotation) bool { return !a.IsRequest })
	var cut int64
	shown := all
	if len(t.opts.Show) == 0 {
		// What the recording's end cut off may not have got as far as its route.
		all = slices.DeleteFunc(all, func(a annotation.Annotation) bool {
			isCutOff := a.Distribution == nil && a.Slowest[0].Duration < t.Trace.Duration/20
			if isCutOff {
				cut += a.Count
			}
			return isCutOff
		})
		shown = all[:min(rows, len(all))]
	}
	t.heading("Endpoints",
		"wall time of each request"+onlyIf(callsInRow > 0, ", and under it the round trips that it makes"))
	table := newTable("endpoint ", "count", "a second", "p50", "p99").withExtra("its time goes on ")
	for _, a := range shown {
		cells := []string{"-", "at least " + units.Duration(a.Slowest[0].Duration), "not finished"}
		if a.Distribution != nil {
			cut += a.Incomplete
			cells = []string{atLeast(a.AtLeast.P50, a.P50), atLeast(a.AtLeast.P99, a.P99), spentOn(&a)}
		}
		rate := fmt.Sprintf("%.1f", a.PerSecond(t.Trace.Duration))
		table.add(append([]string{displayName(a.Name), units.Count(a.Counted()), rate}, cells...)...)
		for _, call := range a.Calls[:min(callsInRow, len(a.Calls))] {
			// One that few requests make, such as a pool's ping, is for -show tasks.
			if call.PerTask >= 0.1 || call.Time >= a.Mean()/10 {
				table.annotate(describeCall(&a, call))
			}
		}
	}
	t.table(table)
	t.more(int64(len(all)-len(shown)), "-show tasks")
	if cut > 0 {
		t.hanging("  ", fmt.Sprintf("The counts leave out %s under way at the start or the end.",
			units.Plural(cut, "request")))
	}
	isNamed := func(a annotation.Annotation) bool { return strings.Contains(t.Answer.Tail, strconv.Quote(a.Name)) }
	if slices.ContainsFunc(all, isNamed) && t.brevity < withoutRuntime {
		t.hanging("  ", t.Answer.Tail)
	}
}

func spentOn(a *annotation.Annotation) string {
	if a.Streams {
		return "a stream"
	}
	return shares(partsOf(a.Spent), a.Mean(), 2)
}

func describeCall(of *annotation.Annotation, call annotation.Call) string {
	often := fmt.Sprintf("%.1f per %s", call.PerTask, of.Noun())
	if 0 < call.PerTask && call.PerTask < 0.1 {
		often = fmt.Sprintf("1 per %.0f %ss", 1/call.PerTask, of.Noun())
	}
	return fmt.Sprintf("%s: %s, %s, in %s (%s)", call.Kind, often,
		units.Duration(call.Time), stack.Short(call.Func), call.FileLine())
}

package viewer

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/goscope/goscope/internal/analysis/timeline"
	"github.com/goscope/goscope/internal/format/calls"
	"github.com/goscope/goscope/internal/format/trace"
)

// keptCalls is what the flame charts are drawn from.
type keptCalls struct {
	chart    calls.Chart
	function func(id uint32) *calls.Function
	origin   int64 // the monotonic clock at the trace's start
}

func (one *subject) readKeptCalls() (*keptCalls, error) {
	sums, sumsErr := one.Calls()
	chart, chartErr := one.KeptCalls()
	whole, err := one.whole()
	err = cmp.Or(sumsErr, chartErr, err)
	if err != nil || sums == nil || chart == nil || whole.Summary == nil {
		return new(keptCalls), err
	}
	return &keptCalls{*chart, sums.Lookup(), whole.Trace.Origin}, nil
}

// callDepths says, by goroutine, how many levels its flame chart has.
func (s *Server) callDepths(_ context.Context, one *subject, _ *query) (map[uint64]int, error) {
	kept, err := one.keptCalls()
	depths := map[uint64]int{}
	for goroutine, levels := range kept.chart {
		depths[goroutine] = len(levels)
	}
	return depths, err
}

// callExample finds the call of a function that a goroutine was in at a window's start. Its
// length in the report is less than on the timeline, by the probes of all that it called.
func (one *subject) callExample(q *query) (*ExampleAnswer, error) {
	goroutine, start := uint64(q.number("caller", 1, maxID)), int64(q.window().From)
	kept, err := one.keptCalls()
	if err != nil || q.err != nil {
		return nil, cmp.Or(q.err, err)
	}
	for _, bar := range kept.chart.Bars(goroutine, kept.origin+start+1, kept.origin+start+2, 0) {
		if kept.function(bar.Function).Func == q.Get("func") {
			return &ExampleAnswer{&timeline.Example{
				Track: fmt.Sprint("c", goroutine),
				Start: trace.Time(max(0, bar.Start-kept.origin)), End: trace.Time(bar.End - kept.origin),
			}}, nil
		}
	}
	return new(ExampleAnswer), nil
}

// CallBar is a call, or several that are too narrow to tell apart. Those of different functions have no Func.
type CallBar struct {
	Start      int64  `json:"start_ns"`
	End        int64  `json:"end_ns"`
	Depth      uint32 `json:"depth"`
	Func       string `json:"func"`
	Count      int    `json:"count"`
	Incomplete bool   `json:"incomplete,omitempty"`
}

// callsRow serves the tracks "c17" and the like.
func (one *subject) callsRow(number string, v timeline.View) (RowData, error) {
	goroutine, _ := strconv.ParseUint(number, 10, 64) // there is no goroutine 0
	kept, err := one.keptCalls()
	row := RowData{Calls: []CallBar{}}
	from, to := kept.origin+int64(v.From), kept.origin+int64(v.To)
	for _, bar := range kept.chart.Bars(goroutine, from, to, (to-from)/int64(v.Width)) {
		shown := CallBar{
			Start: bar.Start - kept.origin, End: bar.End - kept.origin,
			Depth: bar.Depth, Count: bar.Count, Incomplete: bar.Incomplete,
		}
		if !bar.Mixed {
			shown.Func = kept.function(bar.Function).Func
		}
		row.Calls = append(row.Calls, shown)
	}
	return row, err
}

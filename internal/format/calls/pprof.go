package calls

import (
	"slices"

	pprof "github.com/google/pprof/profile"

	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/stack"
)

// Profile returns the call tree as a pprof file. A frame's line is its function's first.
func (s *Sums) Profile() *profile.File {
	data := &pprof.Profile{
		SampleType:        []*pprof.ValueType{{Type: "calls", Unit: "count"}, {Type: "time", Unit: "nanoseconds"}},
		DefaultSampleType: "time", PeriodType: &pprof.ValueType{Type: "calls", Unit: "count"},
		Period: 1, DurationNanos: int64(s.Duration),
	}
	if slices.ContainsFunc(s.Functions, func(f Recorded) bool { return f.States != nil }) {
		data.SampleType = append(data.SampleType,
			&pprof.ValueType{Type: "running", Unit: "nanoseconds"},
			&pprof.ValueType{Type: "waiting", Unit: "nanoseconds"})
	}
	builder, function := profile.NewBuilder(data), s.Lookup()
	for _, node := range s.Tree {
		f := function(node.Function)
		sample := &pprof.Sample{
			Location: []*pprof.Location{builder.Location(stack.Frame{Func: f.Func, File: f.File, Line: f.Line})},
			Value: []int64{
				node.Count, int64(node.Self), int64(node.Self - node.Waited), int64(node.Waited),
			}[:len(data.SampleType)],
		}
		if node.Parent != Root {
			sample.Location = append(sample.Location, data.Sample[node.Parent].Location...)
		}
		data.Sample = append(data.Sample, sample)
	}
	return builder.File()
}

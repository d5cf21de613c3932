package profile

import (
	"io"

	pprof "github.com/google/pprof/profile"

	"github.com/goscope/goscope/internal/trace"
)

// WritePprof writes the profile in pprof's gzipped format, with each sample's
// goroutine group and state as labels.
func (p *Profile) WritePprof(w io.Writer) error {
	// The value names are those of Go's own profiles, so that pprof can compare them.
	count, duration := &pprof.ValueType{Type: "contentions", Unit: "count"}, &pprof.ValueType{Type: "delay", Unit: "nanoseconds"}
	out := &pprof.Profile{
		SampleType: []*pprof.ValueType{count, duration},
		PeriodType: &pprof.ValueType{Type: "trace", Unit: "count"}, Period: 1,
		DurationNanos: int64(p.Duration),
		Mapping:       []*pprof.Mapping{{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true}},
	}
	switch p.Type {
	case CPU:
		count.Type, duration.Type = "samples", "cpu"
		out.PeriodType, out.Period = duration, int64(p.Period)
	case Wall:
		duration.Type = "wall"
		out.SampleType = out.SampleType[1:]
	}
	if !p.Start.IsZero() {
		out.TimeNanos = p.Start.UnixNano()
	}
	places := locations{out, map[trace.Frame]*pprof.Location{}, map[[2]string]*pprof.Function{}}
	for _, s := range p.Samples {
		sample := &pprof.Sample{
			Value: []int64{s.Count, int64(s.Time)}[2-len(out.SampleType):],
			Label: map[string][]string{"group": {s.Group}},
		}
		if s.State != "" {
			sample.Label["state"] = []string{s.State}
		}
		for _, frame := range s.Stack {
			sample.Location = append(sample.Location, places.of(frame))
		}
		out.Sample = append(out.Sample, sample)
	}
	return out.Compact().Write(w)
}

type locations struct {
	profile   *pprof.Profile
	byFrame   map[trace.Frame]*pprof.Location
	functions map[[2]string]*pprof.Function
}

func (l locations) of(frame trace.Frame) *pprof.Location {
	if location := l.byFrame[frame]; location != nil {
		return location
	}
	key := [2]string{frame.Func, frame.File}
	if l.functions[key] == nil {
		l.functions[key] = &pprof.Function{ID: uint64(len(l.functions) + 1), Name: frame.Func, SystemName: frame.Func, Filename: frame.File}
		l.profile.Function = append(l.profile.Function, l.functions[key])
	}
	location := &pprof.Location{
		ID: uint64(len(l.byFrame) + 1), Mapping: l.profile.Mapping[0], Address: frame.PC,
		Line: []pprof.Line{{Function: l.functions[key], Line: frame.Line}},
	}
	l.byFrame[frame] = location
	l.profile.Location = append(l.profile.Location, location)
	return location
}

package profile

import (
	"io"

	pprof "github.com/google/pprof/profile"
)

// WritePprof writes the profile in pprof's gzipped format. One from a pprof file
// keeps all of its measures. Otherwise groups and states become labels.
func (p *Profile) WritePprof(w io.Writer) error {
	if p.file != nil {
		out := &File{data: p.file.data.Copy(), Type: p.file.Type, AsItIs: p.file.AsItIs}
		out.data.DefaultSampleType = p.Measure.Name
		out.DropProfilers()
		return out.Write(w)
	}
	count := &pprof.ValueType{Type: counters[p.Measure.Name], Unit: countUnit}
	value := &pprof.ValueType{Type: p.Measure.Name, Unit: p.Measure.Unit}
	if p.Type == Perf {
		count.Type = "samples"
	}
	out := &pprof.Profile{
		SampleType: []*pprof.ValueType{count, value},
		PeriodType: &pprof.ValueType{Type: "trace", Unit: countUnit}, Period: 1,
		DurationNanos: int64(p.Duration),
	}
	if count.Type == "" {
		out.SampleType = out.SampleType[1:]
	}
	switch p.Type {
	case CPU:
		out.PeriodType, out.Period = value, int64(p.Period)
	case Goroutine, Leak, Perf:
		out.PeriodType = value
	}
	if !p.Start.IsZero() {
		out.TimeNanos = p.Start.UnixNano()
	}
	b := NewBuilder(out)
	for _, s := range p.Samples {
		sample := &pprof.Sample{Value: []int64{s.Count, s.Value}[2-len(out.SampleType):], Label: s.AllLabels()}
		for _, frame := range s.Stack {
			sample.Location = append(sample.Location, b.Location(frame))
		}
		out.Sample = append(out.Sample, sample)
	}
	return out.Compact().Write(w)
}

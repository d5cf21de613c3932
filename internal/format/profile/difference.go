package profile

import (
	"io"
	"maps"
	"math"

	pprof "github.com/google/pprof/profile"
)

// Scaled is a profile whose values count by a factor.
type Scaled struct {
	*Profile
	Factor float64
}

// BytesPerSample is that of the file that the profile came from, or 0.
func (p *Profile) BytesPerSample() int64 {
	if p.file == nil {
		return 0
	}
	return p.file.BytesPerSample()
}

// baseLabel is how pprof's -diff_base marks the old samples, of whose total it then gives percentages.
const baseLabel = "pprof::base"

// WriteDifference writes after minus before in pprof's gzipped format. All must have
// one measure, and neither list may be empty.
func WriteDifference(w io.Writer, before, after []Scaled, comment string) error {
	value := &pprof.ValueType{Type: after[0].Measure.Name, Unit: after[0].Measure.Unit}
	out := &pprof.Profile{
		SampleType: []*pprof.ValueType{value}, PeriodType: value, Period: 1, Comments: []string{comment},
	}
	b := NewBuilder(out)
	for _, p := range before {
		b.addScaled(p.Samples, -p.Factor, map[string][]string{baseLabel: {"true"}})
	}
	for _, p := range after {
		b.addScaled(p.Samples, p.Factor, nil)
	}
	return out.Compact().Write(w)
}

func (b *Builder) addScaled(samples []Sample, factor float64, labels map[string][]string) {
	// What rounding takes from one sample goes to the next, or many small ones would add up to nothing.
	carry := 0.0
	for _, s := range samples {
		exact := float64(s.Value)*factor + carry
		carry = exact - math.Round(exact)
		sample := &pprof.Sample{Value: []int64{int64(math.Round(exact))}, Label: map[string][]string{}}
		maps.Copy(sample.Label, s.AllLabels())
		maps.Copy(sample.Label, labels)
		for _, frame := range s.Stack {
			frame.PC = 0 // addresses mean nothing from one build to the next
			sample.Location = append(sample.Location, b.Location(frame))
		}
		b.data.Sample = append(b.data.Sample, sample)
	}
}

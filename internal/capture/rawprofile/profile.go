package rawprofile

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	pprof "github.com/google/pprof/profile"

	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/stack"
)

// sample is as the recorder sent it. Its values are, by kind:
//
//	cpu           a count, and the rate in Hz
//	heap          the size of an object, how many were sampled, and how many of those are in use
//	block, mutex  a count, and a time in ticks
//	holders       the address of a sampled object, and its size
//	the others    a count
type sample struct {
	values, addresses []uint64
	labels            map[string][]string
	times             int64
}

// tally holds each distinct sample once.
type tally struct {
	samples []*sample
	byKey   map[string]*sample
}

var valueCounts = map[recording.FileKind]int{
	recording.KindCPU: 2, recording.KindHeap: 3, recording.KindBlock: 2,
	recording.KindMutex: 2, recording.KindGoroutine: 1, recording.KindLeak: 1, recording.KindHolders: 2,
}

func (d *decoder) readSample() {
	kind := recording.FileKind(d.text())
	s := &sample{values: d.numbers(d.length()), addresses: d.numbers(d.length()), labels: map[string][]string{}}
	var key []byte
	for _, list := range [][]uint64{s.values, s.addresses} {
		for _, n := range list {
			key = binary.AppendUvarint(key, n)
		}
	}
	for range d.length() {
		name, value := d.text(), d.text()
		s.labels[name] = append(s.labels[name], value)
		key = append(key, "\x00"+name+"\x00"+value...)
	}
	if d.err == nil && (len(s.values) == 0 || len(s.values) != valueCounts[kind]) {
		d.err = errors.New("the recorder sent a sample of an unknown shape")
	}
	if d.pending[kind] == nil {
		d.pending[kind] = &tally{byKey: map[string]*sample{}}
	}
	t := d.pending[kind]
	if t.byKey[string(key)] == nil {
		t.byKey[string(key)], t.samples = s, append(t.samples, s)
	}
	t.byKey[string(key)].times++
}

func valueTypes(namesAndUnits ...string) (types []*pprof.ValueType) {
	for i := 0; i < len(namesAndUnits); i += 2 {
		types = append(types, &pprof.ValueType{Type: namesAndUnits[i], Unit: namesAndUnits[i+1]})
	}
	return types
}

func heapProfile(at time.Time, rate float64) *pprof.Profile {
	return &pprof.Profile{
		TimeNanos: at.UnixNano(), PeriodType: valueTypes("space", "bytes")[0], Period: int64(rate),
		SampleType: valueTypes(profile.AllocatedObjects, "count", profile.AllocatedBytes, "bytes",
			profile.ObjectsInUse, "count", profile.BytesInUse, "bytes"),
	}
}

// chanceOfSample is that of an object of some size. Samples fall on the allocated bytes as a Poisson process.
func chanceOfSample(size, rate float64) float64 {
	if rate <= 1 {
		return 1
	}
	return -math.Expm1(-size / rate)
}

// begin makes an empty profile like one of runtime/pprof, and says how a sample's values are scaled for it.
func (d *decoder) begin(
	kind recording.FileKind, at time.Time, rate float64,
) (*pprof.Profile, func([]uint64) []float64) {
	p := &pprof.Profile{TimeNanos: at.UnixNano(), Period: 1}
	switch kind {
	case recording.KindCPU:
		p.SampleType = valueTypes("samples", "count", "cpu", "nanoseconds")
		p.PeriodType, p.Period = p.SampleType[1], int64(1e9/rate)
		p.TimeNanos, p.DurationNanos, d.cpuSince = d.cpuSince.UnixNano(), int64(at.Sub(d.cpuSince)), at
		return p, func(v []uint64) []float64 {
			return []float64{float64(v[0]), float64(v[0]) * 1e9 / float64(max(v[1], 1))}
		}
	case recording.KindHeap:
		return heapProfile(at, rate), func(v []uint64) []float64 {
			size := float64(max(v[0], 1))
			chance := chanceOfSample(size, rate)
			allocated, inUse := float64(v[1])/chance, float64(v[2])/chance
			return []float64{allocated, allocated * size, inUse, inUse * size}
		}
	case recording.KindBlock, recording.KindMutex:
		p.SampleType = valueTypes("contentions", "count", "delay", "nanoseconds")
		p.PeriodType = p.SampleType[0]
		return p, func(v []uint64) []float64 { return []float64{float64(v[0]), float64(v[1]) * 1e9 / rate} }
	}
	p.SampleType = valueTypes(string(kind), "count")
	p.PeriodType = p.SampleType[0]
	return p, func(v []uint64) []float64 { return []float64{float64(v[0])} }
}

func (d *decoder) finish(kind recording.FileKind, at time.Time, rate uint64) *profile.File {
	p, scale := d.begin(kind, at, float64(max(rate, 1)))
	b := profile.NewBuilder(p)
	for _, s := range cmp.Or(d.pending[kind], new(tally)).samples {
		locations := programsPart(kind, d.locations(s.addresses))
		if len(locations) == 0 && len(s.addresses) > 0 {
			continue
		}
		out := &pprof.Sample{Label: s.labels}
		for _, value := range scale(s.values) {
			out.Value = append(out.Value, int64(math.Round(value*float64(s.times))))
		}
		if kind == recording.KindHeap {
			out.NumLabel = map[string][]int64{"bytes": {int64(s.values[0])}}
		}
		for _, l := range locations {
			out.Location = append(out.Location, b.Location(l...))
		}
		p.Sample = append(p.Sample, out)
	}
	for _, f := range p.Function {
		f.StartLine = d.firstLines[[2]string{f.Name, f.Filename}]
	}
	delete(d.pending, kind)
	return b.File()
}

func (d *decoder) readFile() (recording.FileKind, *profile.File) {
	kind, data := recording.FileKind(d.text()), d.text()
	if !d.isProfile(kind) {
		return "", nil
	}
	var file *profile.File
	file, d.err = profile.Parse(strings.NewReader(data))
	if d.err == nil && kind != recording.KindCPU { // its CPU time is part of the process's
		file.Drop(stack.Stack.IsRecorders)
	}
	return kind, file
}

// isProfile fails for any other kind. It becomes a file's name, and the process may be another user's.
func (d *decoder) isProfile(kind recording.FileKind) bool {
	if d.err == nil && !slices.Contains(recording.ProfileKinds, kind) {
		d.err = errors.New("the recorder sent a profile of an unknown kind")
	}
	return d.err == nil
}

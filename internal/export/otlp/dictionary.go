package otlp

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"time"

	commonpb "go.opentelemetry.io/proto/slim/otlp/common/v1"
	profilespb "go.opentelemetry.io/proto/slim/otlp/profiles/v1development"
	resourcepb "go.opentelemetry.io/proto/slim/otlp/resource/v1"
	"google.golang.org/protobuf/proto"

	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/stack"
)

// profileBytes is the size at which a profile is split. gRPC servers take 4 MiB by default.
const profileBytes = 3 << 20

// profileHead is all of a profile but its samples.
type profileHead struct {
	typ                 profile.Type
	measure, periodType profile.Measure
	period              int64
	start               time.Time
	duration            time.Duration
}

// request takes as many of the samples as fit.
func (h *profileHead) request(
	resource *resourcepb.Resource, samples []profile.Sample,
) (_ *profilespb.ProfilesData, taken int, _ error) {
	d := newDictionary()
	valueType := func(m profile.Measure) *profilespb.ValueType {
		return &profilespb.ValueType{TypeStrindex: d.text(m.Name), UnitStrindex: d.text(m.Unit)}
	}
	p := &profilespb.Profile{
		SampleType: valueType(h.measure), PeriodType: valueType(h.periodType), Period: h.period,
		TimeUnixNano: unixNano(h.start), DurationNano: uint64(h.duration),
		AttributeIndices: []int32{d.attribute("goscope.profile.type", []string{string(h.typ)})},
	}
	// Samples that differed only in their addresses are one here.
	byIdentity := map[string]*profilespb.Sample{}
	for ; taken < len(samples) && d.size < profileBytes; taken++ {
		s := &samples[taken]
		sample := &profilespb.Sample{StackIndex: d.stack(s.Stack), Values: []int64{s.Value}}
		labels := s.AllLabels()
		for _, key := range slices.Sorted(maps.Keys(labels)) {
			sample.AttributeIndices = append(sample.AttributeIndices, d.attribute(key, labels[key]))
		}
		identity := fmt.Sprint(sample.StackIndex, sample.AttributeIndices)
		if same := byIdentity[identity]; same != nil {
			same.Values[0] += s.Value
			continue
		}
		byIdentity[identity], p.Samples = sample, append(p.Samples, sample)
		d.grow(sample)
	}
	request := &profilespb.ProfilesData{Dictionary: d.tables, ResourceProfiles: []*profilespb.ResourceProfiles{{
		Resource: resource, ScopeProfiles: []*profilespb.ScopeProfiles{{Profiles: []*profilespb.Profile{p}}},
	}}}
	content, err := proto.Marshal(request)
	id := sha256.Sum256(content)
	p.ProfileId, request.ResourceProfiles[0].ScopeProfiles[0].Scope = id[:16], scope()
	return request, taken, err
}

// dictionary builds the tables of one request. Each begins with its zero value, and has no item twice.
type dictionary struct {
	tables *profilespb.ProfilesDictionary
	size   int // a little more than when encoded

	texts, stacks, attributes map[string]int32
	functions                 map[[2]string]int32
	locations                 map[stack.Frame]int32
}

func newDictionary() *dictionary {
	return &dictionary{
		tables: &profilespb.ProfilesDictionary{
			StringTable: []string{""}, MappingTable: []*profilespb.Mapping{{}},
			LocationTable:  []*profilespb.Location{{}},
			FunctionTable:  []*profilespb.Function{{}},
			AttributeTable: []*profilespb.KeyValueAndUnit{{}}, StackTable: []*profilespb.Stack{{}},
			LinkTable: []*profilespb.Link{{TraceId: make([]byte, len(traceID{})), SpanId: make([]byte, len(spanID{}))}},
		},
		texts: map[string]int32{"": 0}, stacks: map[string]int32{}, attributes: map[string]int32{},
		functions: map[[2]string]int32{}, locations: map[stack.Frame]int32{},
	}
}

const fieldHeadBytes = 4

func (d *dictionary) grow(item proto.Message) { d.size += fieldHeadBytes + proto.Size(item) }

func intern[K comparable, M proto.Message](
	d *dictionary, indexes map[K]int32, table *[]M, key K, build func() M,
) int32 {
	index, ok := indexes[key]
	if !ok {
		item := build()
		index, *table = int32(len(*table)), append(*table, item)
		indexes[key] = index
		d.grow(item)
	}
	return index
}

func (d *dictionary) text(s string) int32 {
	index, ok := d.texts[s]
	if !ok {
		index, d.tables.StringTable = int32(len(d.tables.StringTable)), append(d.tables.StringTable, s)
		d.texts[s] = index
		d.size += fieldHeadBytes + len(s)
	}
	return index
}

func (d *dictionary) stack(frames stack.Stack) int32 {
	locations := make([]int32, len(frames))
	for i, frame := range frames {
		frame.PC = 0 // it means nothing without the binary
		locations[i] = intern(d, d.locations, &d.tables.LocationTable, frame, func() *profilespb.Location {
			return &profilespb.Location{Lines: []*profilespb.Line{{FunctionIndex: d.function(frame), Line: frame.Line}}}
		})
	}
	return intern(d, d.stacks, &d.tables.StackTable, fmt.Sprint(locations), func() *profilespb.Stack {
		return &profilespb.Stack{LocationIndices: locations}
	})
}

func (d *dictionary) function(frame stack.Frame) int32 {
	key := [2]string{frame.Func, frame.File}
	return intern(d, d.functions, &d.tables.FunctionTable, key, func() *profilespb.Function {
		return &profilespb.Function{NameStrindex: d.text(frame.Func), FilenameStrindex: d.text(frame.File)}
	})
}

func (d *dictionary) attribute(key string, values []string) int32 {
	both := fmt.Sprintf("%q%q", key, values)
	return intern(d, d.attributes, &d.tables.AttributeTable, both, func() *profilespb.KeyValueAndUnit {
		if len(values) == 1 {
			return &profilespb.KeyValueAndUnit{KeyStrindex: d.text(key), Value: text(values[0])}
		}
		list := new(commonpb.ArrayValue)
		for _, value := range values {
			list.Values = append(list.Values, text(value))
		}
		return &profilespb.KeyValueAndUnit{
			KeyStrindex: d.text(key),
			Value:       &commonpb.AnyValue{Value: &commonpb.AnyValue_ArrayValue{ArrayValue: list}},
		}
	})
}

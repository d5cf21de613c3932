package wire

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	metricspb "go.opentelemetry.io/proto/slim/otlp/metrics/v1"
	profilespb "go.opentelemetry.io/proto/slim/otlp/profiles/v1development"
	tracepb "go.opentelemetry.io/proto/slim/otlp/trace/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// fill sets every field, and of a oneof the one that depth chooses.
func fill(m protoreflect.Message, depth int) {
	for i := range m.Descriptor().Fields().Len() {
		d := m.Descriptor().Fields().Get(i)
		if oneof := d.ContainingOneof(); oneof != nil && oneof.Fields().Get(depth%oneof.Fields().Len()) != d ||
			d.Message() != nil && depth <= 0 {
			continue
		}
		value := func(empty protoreflect.Value, n int) protoreflect.Value {
			if d.Message() != nil {
				fill(empty.Message(), max(0, depth-1-n))
				return empty
			}
			for _, v := range []any{true, int32(-7), uint32(1 << 31), int64(-1 << 62), uint64(1<<64 - 1), 6.4e-8,
				[]byte{0xfb, 0xff}, []string{"é<", "\"\\\n"}[n], protoreflect.EnumNumber(2)} {
				if reflect.TypeOf(v) == reflect.TypeOf(empty.Interface()) {
					return protoreflect.ValueOf(v)
				}
			}
			panic(d.FullName())
		}
		if !d.IsList() {
			m.Set(d, value(m.NewField(d), i%2))
			continue
		}
		for n, list := 0, m.Mutable(d).List(); n < 2; n++ {
			list.Append(value(list.NewElement(), n))
		}
	}
}

// hexIDs makes protojson's output into OTLP's.
func hexIDs(v any) {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			hexIDs(item)
		}
	case map[string]any:
		for key, item := range v {
			hexIDs(item)
			if item == "+/8=" && strings.HasSuffix(key, "Id") {
				v[key] = "fbff"
			}
		}
	}
}

func TestJSONAgreesWithProtojson(t *testing.T) {
	for signal, empty := range map[Signal]proto.Message{Traces: new(tracepb.TracesData),
		Metrics: new(metricspb.MetricsData), Profiles: new(profilespb.ProfilesData)} {
		for depth := range 12 {
			m := proto.Clone(empty)
			fill(m.ProtoReflect(), depth)
			encoded, err := proto.Marshal(m)
			if err != nil {
				t.Fatal(err)
			}
			var got, want any
			if err := json.Unmarshal(routes[signal].schema().appendJSON(nil, encoded), &got); err != nil {
				t.Fatal(signal, depth, err)
			}
			if err := json.Unmarshal([]byte(protojson.MarshalOptions{UseEnumNumbers: true}.Format(m)),
				&want); err != nil {
				t.Fatal(err)
			}
			hexIDs(want)
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("%s at depth %d:\n%.2000s\nwant\n%.2000s", signal, depth, got, want)
			}
		}
	}
}

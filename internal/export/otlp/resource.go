package otlp

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	commonpb "go.opentelemetry.io/proto/slim/otlp/common/v1"
	resourcepb "go.opentelemetry.io/proto/slim/otlp/resource/v1"

	"github.com/goscope/goscope/internal/export"
	"github.com/goscope/goscope/internal/export/otlp/wire"
)

const serviceName = "service.name"

// resource describes the recorded process. It leaves out the command line, which may hold secrets.
func (x *Exporter) resource(source *export.Source) *resourcepb.Resource {
	values := map[string]string{serviceName: source.Service(), "process.runtime.name": "go"}
	if m := source.Manifest; m != nil {
		values["process.runtime.version"], values["goscope.trigger"] = m.GoVersion, m.Trigger
		if !m.Start.IsZero() { // without an instance, the series of two processes would be one
			id := sha256.Sum256(fmt.Appendf(nil, "%q %q %d", m.Service, m.URL, m.Start.UnixNano()))
			values["service.instance.id"] = fmt.Sprintf("%x", id[:16])
		}
	}
	for _, pair := range x.attributes {
		values[strings.ToValidUTF8(pair[0], "\uFFFD")] = strings.ToValidUTF8(pair[1], "\uFFFD")
	}
	resource := new(resourcepb.Resource)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if values[key] != "" {
			resource.Attributes = append(resource.Attributes, attribute(key, values[key]))
		}
	}
	return resource
}

func scope() *commonpb.InstrumentationScope {
	return &commonpb.InstrumentationScope{Name: "goscope", Version: wire.Version()}
}

func attribute(key, value string) *commonpb.KeyValue {
	return &commonpb.KeyValue{Key: key, Value: text(value)}
}

func text(value string) *commonpb.AnyValue {
	return &commonpb.AnyValue{Value: &commonpb.AnyValue_StringValue{StringValue: value}}
}

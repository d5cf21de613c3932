package otlp

import (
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
	deploy := source.Deploy()
	values := map[string]string{
		serviceName: source.Service(), "service.version": deploy.Version, "host.name": deploy.Host, "process.runtime.name": "go",
		"service.instance.id": source.Identify().ID, // without it, the series of two processes would be one
	}
	if m := source.Manifest; m != nil {
		values["process.runtime.version"], values["goscope.trigger"] = m.GoVersion, m.Trigger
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

package otlp

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	commonpb "go.opentelemetry.io/proto/slim/otlp/common/v1"
	resourcepb "go.opentelemetry.io/proto/slim/otlp/resource/v1"

	"github.com/goscope/goscope/internal/base/version"
	"github.com/goscope/goscope/internal/export"
	"github.com/goscope/goscope/internal/format/recording"
)

const serviceName = "service.name"

// resource describes the recorded process. It leaves out the command line, which may hold secrets.
// The variables only fill in, since they may describe the process that exports.
func (x *exporter) resource(source *export.Source) *resourcepb.Resource {
	values := map[string]string{}
	for _, pair := range x.attributes {
		values[strings.ToValidUTF8(pair[0], "\uFFFD")] = strings.ToValidUTF8(pair[1], "\uFFFD")
	}
	deploy, m := source.Deploy(), cmp.Or(source.Manifest, new(recording.Manifest))
	for key, own := range map[string]string{
		serviceName:               cmp.Or(deploy.Service, values[serviceName], source.Service()),
		"service.version":         deploy.Version,
		"service.instance.id":     source.ProcessID(), // without it, the series of two processes would be one
		"host.name":               deploy.Host,
		"process.runtime.name":    "go",
		"process.runtime.version": m.GoVersion,
		"goscope.trigger":         m.Trigger,
	} {
		values[key] = cmp.Or(own, values[key])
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
	return &commonpb.InstrumentationScope{Name: "goscope", Version: version.Current().Version}
}

func attribute(key, value string) *commonpb.KeyValue {
	return &commonpb.KeyValue{Key: key, Value: text(value)}
}

func text(value string) *commonpb.AnyValue {
	return &commonpb.AnyValue{Value: &commonpb.AnyValue_StringValue{StringValue: value}}
}

package otlp

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/export"
	"github.com/goscope/goscope/internal/export/otlp/wire"
)

// exporter holds what OpenTelemetry's variables say about the content of requests.
type exporter struct {
	attributes  [][2]string // of every resource; later ones win
	temporality string
	now         time.Time // for what does not say when it was recorded
}

// newExporter reads the variables.
func newExporter(getenv func(string) string) (*exporter, error) {
	const attributes, temporality = "OTEL_RESOURCE_ATTRIBUTES", "OTEL_EXPORTER_OTLP_METRICS_TEMPORALITY_PREFERENCE"
	x := &exporter{now: time.Now()}
	var err error
	x.attributes, err = wire.Pairs(attributes, getenv(attributes))
	if err != nil {
		return nil, err
	}
	if name := getenv("OTEL_SERVICE_NAME"); name != "" {
		x.attributes = append(x.attributes, [2]string{serviceName, name})
	}
	x.temporality, err = wire.Choice(temporality, strings.TrimSpace(getenv(temporality)), cumulative, delta, lowMemory)
	return x, err
}

// Outcome is what became of one signal. It counts spans, data points or profiles.
type Outcome struct {
	Accepted, Rejected int64
	// Messages are the first few different things that the server said of what it rejected or warned of.
	Messages []string
	// Stopped is the destination's error that ended the signal early. How much remained is not known.
	Stopped error
	// Unreadable is the first reason why a recording's files for this signal were left out.
	Unreadable error
}

// Export sends one signal of all the sources.
func (x *exporter) Export(
	ctx context.Context, signal wire.Signal, sources []*export.Source, to wire.Destination,
) Outcome {
	convert := map[wire.Signal]func(context.Context, *export.Source, *outbox) error{
		wire.Traces: x.spans, wire.Metrics: x.metrics, wire.Profiles: x.profiles,
	}[signal]
	out := newOutbox(ctx, signal, to)
	var unreadable error
	for _, source := range sources {
		err := convert(ctx, source, out)
		if out.stopped() != nil {
			break
		}
		if err != nil {
			source.Warn(fmt.Sprintf("left out its %s: %s", signal, plaintext.Cause(err)))
			unreadable = cmp.Or(unreadable, fmt.Errorf("%s: %w", source.Name, err))
		}
	}
	outcome := out.close()
	outcome.Unreadable = unreadable
	return outcome
}

// startOf places something that may not say when it began, and reports whether the place is real.
func (x *exporter) startOf(source *export.Source, start time.Time, length time.Duration) (_ time.Time, known bool) {
	if !export.IsPlausible(start) && source.Manifest != nil {
		start = source.Manifest.Start
	}
	if !export.IsPlausible(start) {
		return x.now.Add(-length), false
	}
	return start, true
}

func unixNano(t time.Time) uint64 { return uint64(t.UnixNano()) }

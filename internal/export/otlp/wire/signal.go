// Package wire delivers OTLP requests: to a file, or to a server over HTTP or gRPC. It knows nothing of recordings.
package wire

import (
	"context"
	"io"
	"sync"

	metricspb "go.opentelemetry.io/proto/slim/otlp/metrics/v1"
	profilespb "go.opentelemetry.io/proto/slim/otlp/profiles/v1development"
	tracepb "go.opentelemetry.io/proto/slim/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
)

// Signal is a kind of telemetry.
type Signal string

// The signals.
const (
	Traces   Signal = "traces"
	Metrics  Signal = "metrics"
	Profiles Signal = "profiles"
)

// Signals are in the order in which they are sent: last the one that a backend is least likely to take.
var Signals = []Signal{Traces, Metrics, Profiles}

type route struct {
	path, method string
	// schema encodes a request: OTLP keeps the two alike.
	schema func() *schema
}

var routes = map[Signal]route{
	Traces:  {"v1/traces", "trace.v1.TraceService", lazySchema((*tracepb.TracesData)(nil))},
	Metrics: {"v1/metrics", "metrics.v1.MetricsService", lazySchema((*metricspb.MetricsData)(nil))},
	Profiles: {"v1development/profiles", "profiles.v1development.ProfilesService",
		lazySchema((*profilespb.ProfilesData)(nil))},
}

func lazySchema(m proto.Message) func() *schema {
	return sync.OnceValue(func() *schema { return schemaOf(m.ProtoReflect().Descriptor(), schemas{}) })
}

// Destination takes requests in protobuf's encoding.
type Destination interface {
	Send(ctx context.Context, signal Signal, request []byte) (Receipt, error)
	// Concurrency is how many calls of Send may be under way at once.
	Concurrency() int
}

// Receipt is the answer to a request that was taken, in whole or in part.
type Receipt struct {
	Rejected int64
	Message  string // why, or else a warning
}

// File writes OTLP's file format: each request as a line of JSON.
type File struct {
	w    io.Writer
	line []byte
}

// NewFile makes a File that writes to w.
func NewFile(w io.Writer) *File { return &File{w: w} }

// Concurrency keeps the lines in order.
func (*File) Concurrency() int { return 1 }

// Send writes a line.
func (f *File) Send(_ context.Context, signal Signal, request []byte) (Receipt, error) {
	f.line = append(routes[signal].schema().appendJSON(f.line[:0], request), '\n')
	_, err := f.w.Write(f.line)
	return Receipt{}, err
}

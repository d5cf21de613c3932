package otlp

import (
	"bytes"
	"context"
	"io"
	"sync"
	"testing"

	commonpb "go.opentelemetry.io/proto/slim/otlp/common/v1"
	"google.golang.org/protobuf/proto"

	"github.com/goscope/goscope/internal/base/progress"
	"github.com/goscope/goscope/internal/export"
	"github.com/goscope/goscope/internal/export/otlp/wire"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/session"
)

// exported is a destination that keeps what it is sent.
type exported struct {
	Outcome
	mu       sync.Mutex
	requests [][]byte
	warnings []string
}

func (*exported) Concurrency() int { return 1 }

func (e *exported) Send(_ context.Context, _ wire.Signal, request []byte) (wire.Receipt, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.requests = append(e.requests, request)
	return wire.Receipt{}, nil
}

// open takes a path, or the content of a file.
func open[I string | []byte](t testing.TB, input I, warn func(string)) []*export.Source {
	name, content := recording.Stdin, []byte(input)
	if path, ok := any(input).(string); ok {
		name = path
	}
	in, err := recording.Open(name, bytes.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { in.Close() })
	return []*export.Source{{
		Recording: session.New("", in, progress.On(io.Discard)).Recordings[0], Warn: warn,
	}}
}

func run[I string | []byte](t *testing.T, signal wire.Signal, input I, env map[string]string) *exported {
	t.Helper()
	x, err := newExporter(func(name string) string { return env[name] })
	if err != nil {
		t.Fatal(err)
	}
	e := new(exported)
	e.Outcome = x.Export(t.Context(), signal, open(t, input, func(w string) { e.warnings = append(e.warnings, w) }), e)
	if e.Stopped != nil || e.Unreadable != nil {
		t.Fatal(e.Stopped, e.Unreadable)
	}
	return e
}

func decode[M any, P interface {
	*M
	proto.Message
}](t testing.TB, e *exported) (messages []P) {
	t.Helper()
	for _, request := range e.requests {
		m := P(new(M))
		if err := proto.Unmarshal(request, m); err != nil {
			t.Fatal(err)
		}
		messages = append(messages, m)
	}
	return messages
}

func valuesOf(attributes []*commonpb.KeyValue) map[string]any {
	values := map[string]any{}
	for _, a := range attributes {
		switch v := a.Value.Value.(type) {
		case *commonpb.AnyValue_StringValue:
			values[a.Key] = v.StringValue
		case *commonpb.AnyValue_IntValue:
			values[a.Key] = int(v.IntValue)
		case *commonpb.AnyValue_BoolValue:
			values[a.Key] = v.BoolValue
		}
	}
	return values
}

package analysis

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/goscope/goscope/internal/analysis/spans"
	"github.com/goscope/goscope/internal/analysis/tasks"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

const someTraceID = "4bf92f3577b34da6a3ce929d0e0e4736"

// spanning runs through a span and its child without a stop, and leaves a third span open in a sleep.
func spanning() *sim {
	const start = "go.opentelemetry.io/otel/sdk/trace.(*tracer).Start:1 < "
	s := tracetest.NewSim(1)
	begin := func(task, parent int, name, stack string) {
		s.Note(1, "UserTaskBegin", task, parent, name, tracetest.Stack(start+stack))
		s.Note(1, "UserLog", task, tasks.SpanCategory, fmt.Sprintf("%s-%016x-%016x", someTraceID, task, parent),
			tracetest.Stack(""))
	}
	s.At(ms).Block(1, "sleep", "time.Sleep < main.main:1").At(2*ms).Wake(0, 1, "").Run(1, 0)
	begin(1, 0, "outer", "main.serve:10 < main.main:2")
	s.At(5 * ms)
	begin(2, 1, "inner", "main.sign:20 < main.serve:11 < main.main:2")
	s.At(25*ms).Note(1, "UserTaskEnd", 2, tracetest.Stack("main.sign:25 < main.serve:11 < main.main:2"))
	s.At(27*ms).Note(1, "UserTaskEnd", 1, tracetest.Stack("main.serve:12 < main.main:2"))
	begin(3, 0, "open", "main.main:3")
	return s.At(28*ms).Block(1, "sleep", "time.Sleep < main.main:4").At(40 * ms)
}

func findAllSpans(data []byte) (*spans.Spans, error) {
	return spans.Find(context.Background(), bytes.NewReader(data), trace.Options{}, 0, func(tasks.TraceID) bool {
		return true
	})
}

func wantWholeSpans(t tester, data []byte) {
	t.Helper()
	found, err := findAllSpans(data)
	if err != nil {
		t.Fatalf("FindSpans: %v", err)
	}
	for _, s := range found.List {
		now := s.Arrival
		for _, step := range s.Steps {
			wantEqual(t, "the start of a step", step.From, now)
			now = step.To
		}
		if !s.Nested {
			wantEqual(t, "the end of the steps", now, s.End())
		}
	}
}

func TestARunIsDividedAmongItsSpans(t *testing.T) {
	found, err := findAllSpans(spanning().Bytes())
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, s := range found.List {
		for _, step := range s.Steps {
			parts, _ := found.Parts([]spans.Step{step})
			part := parts[0]
			got = append(got, fmt.Sprint(step.Span.Name, " ", part.State, " ", part.Func, " ", millis(part.Time)))
		}
	}
	wantEqual(t, "steps", strings.Join(got, "; "),
		"outer running main.serve 3; "+
			"inner running main.sign 20; outer running main.serve 2; open running main.main 1; open sleep main.main 12")
}

func TestInstancesCarryTheirTraceID(t *testing.T) {
	inner := named(t, whole(t, spanning()).Tasks, "inner")
	wantEqual(t, "trace id", inner.Slowest[0].TraceID.String(), someTraceID)
	wantEqual(t, "site", inner.Sites[0].Func, "main.sign")
}

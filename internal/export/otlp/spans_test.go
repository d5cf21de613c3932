package otlp

import (
	"encoding/hex"
	"io"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis/tasks"

	tracepb "go.opentelemetry.io/proto/slim/otlp/trace/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/goscope/goscope/internal/export/otlp/wire"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
)

const (
	ms        = time.Millisecond
	realTrace = "0af7651916cd43dd8448eb211c80319c"
	realSpan  = "b7ad6b7169203331"
)

func subtask(s *tracetest.Sim, g tracetest.G, task, parent int, name string) *tracetest.Sim {
	return s.Note(g, "UserTaskBegin", task, parent, name, tracetest.Stack(""))
}

func logIn(s *tracetest.Sim, task int, category, message string) *tracetest.Sim {
	return s.Note(1, "UserLog", task, category, message, tracetest.Stack(""))
}

func spansOf(t *testing.T, e *exported) (spans []*tracepb.Span) {
	for _, data := range decode[tracepb.TracesData](t, e) {
		spans = append(spans, data.ResourceSpans[0].ScopeSpans[0].Spans...)
	}
	if int64(len(spans)) != e.Accepted {
		t.Fatalf("%d spans, and %d were counted", len(spans), e.Accepted)
	}
	return spans
}

func byName(spans []*tracepb.Span) map[string]*tracepb.Span {
	named := map[string]*tracepb.Span{}
	for _, span := range spans {
		named[span.Name] = span
	}
	return named
}

// checkParents wants the name of each span's parent, or "" for a root, and each root in a trace of its own.
func checkParents(t *testing.T, spans []*tracepb.Span, want map[string]string) {
	t.Helper()
	id, _ := hex.DecodeString(realTrace + realSpan)
	byID := map[string]*tracepb.Span{string(id): {Name: "the real span"}}
	for _, span := range spans {
		key := string(span.TraceId) + string(span.SpanId)
		if len(key) != 24 || byID[key] != nil {
			t.Errorf("%s has a bad or repeated id", span.Name)
		}
		byID[key] = span
	}
	got, roots := map[string]string{}, map[string]bool{}
	for _, span := range spans {
		got[span.Name] = byID[string(span.TraceId)+string(span.ParentSpanId)].GetName()
		if span.ParentSpanId == nil {
			if roots[string(span.TraceId)] {
				t.Errorf("%s shares its trace with another root", span.Name)
			}
			roots[string(span.TraceId)] = true
		} else if got[span.Name] == "" {
			got[span.Name] = "missing"
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("parents are\n%q, want\n%q", got, want)
	}
}

func TestParents(t *testing.T) {
	s := tracetest.NewSim(2)
	s.Region(1, 3, "in an older task", "").EndRegion(1, 3, "in an older task", "").EndRegion(1, 3, "older region", "").
		EndTask(1, 3)
	s.Region(1, 4, "in an endless older task", "").EndRegion(1, 4, "in an endless older task", "")
	s.Region(1, 0, "loop", "").Task(1, 10, "request").Region(1, 10, "outer", "").Region(1, 10, "inner", "")
	subtask(s, 1, 11, 10, "query").Region(1, 11, "dial", "").Region(1, 0, "without a task", "").
		EndRegion(1, 0, "without a task", "").EndRegion(1, 11, "dial", "")
	s.Go(1, 2, "main.helper", "").Run(2, 1).Region(2, 10, "elsewhere", "").EndRegion(2, 10, "elsewhere", "")
	s.EndTask(1, 11).EndRegion(1, 10, "inner", "").EndRegion(1, 10, "outer", "").EndTask(1, 10).NextGeneration()
	subtask(s, 2, 12, 11, "after its parent").Region(2, 12, "left open", "").At(ms)
	checkParents(t, spansOf(t, run(t, wire.Traces, s.Bytes(), nil)), map[string]string{
		"(began before the trace)": "", "in an older task": "(began before the trace)",
		"older region":             "(began before the trace)",
		"in an endless older task": "missing", "loop": "", "without a task": "loop",
		"request": "", "outer": "request", "inner": "outer", "elsewhere": "request",
		"query": "request", "dial": "query", "after its parent": "query", "left open": "after its parent",
	})
}

func TestBridgedTasksJoinTheirTrace(t *testing.T) {
	s := tracetest.NewSim(1).Task(1, 1, "connection")
	logIn(subtask(s, 1, 2, 1, "GET /"), 2, tasks.SpanCategory, realTrace+"-"+realSpan+"-00f067aa0ba902b7")
	subtask(s, 1, 3, 2, "plain child").Region(1, 3, "render", "").EndRegion(1, 3, "render", "").EndTask(1, 3).
		EndTask(1, 2)
	s.Region(1, 2, "afterwards", "").EndRegion(1, 2, "afterwards", "")
	logIn(s.Task(1, 4, "late").Region(1, 4, "early", ""), 4, tasks.SpanCategory, realTrace+"-"+realSpan)
	logIn(s.Task(1, 5, "invalid"), 5, tasks.SpanCategory, strings.Repeat("0", 32)+"-"+realSpan)
	spans := spansOf(t, run(t, wire.Traces, s.At(ms).Bytes(), nil))
	checkParents(t, spans, map[string]string{
		"connection": "", "GET /": "the real span", "plain child": "GET /",
		"render": "plain child", "afterwards": "GET /",
		"late": "", "early": "late", "invalid": "",
	})
	named := byName(spans)
	if links := named["late"].Links; len(links) != 1 ||
		hex.EncodeToString(slices.Concat(links[0].TraceId, links[0].SpanId)) != realTrace+realSpan {
		t.Errorf("links are %v", links)
	}
	if events := named["GET /"].Events; len(events) > 0 {
		t.Errorf("the bridge's log became %v", events)
	}
}

func TestWhatTheSamplerDroppedIsNotSent(t *testing.T) {
	s := tracetest.NewSim(1).Task(1, 1, "dropped")
	logIn(logIn(s, 1, tasks.SpanCategory, realTrace+"-00f067aa0ba902b7"), 1, sampledCategory, "false")
	subtask(s, 1, 2, 1, "its child").Region(1, 2, "its region", "").EndRegion(1, 2, "its region", "").EndTask(1, 2)
	logIn(subtask(s, 1, 3, 1, "sampled"), 3, tasks.SpanCategory, realTrace+"-"+realSpan).EndTask(1, 3).EndTask(1, 1)
	s.Region(1, 1, "afterwards", "").EndRegion(1, 1, "afterwards", "").Task(1, 4, "plain")
	e := run(t, wire.Traces, s.At(ms).Bytes(), nil)
	checkParents(t, spansOf(t, e), map[string]string{"sampled": "the real span", "plain": ""})
	if e.Accepted != 2 || len(e.warnings) != 1 || !strings.Contains(e.warnings[0], "left out 4 spans") {
		t.Errorf("sent %d spans, with the warnings %q", e.Accepted, e.warnings)
	}
}

func TestAttributesAndEvents(t *testing.T) {
	s := tracetest.NewSim(1).At(ms).Task(1, 7, "request").At(3*ms).
		Region(1, 7, "wait", "runtime/trace.StartRegion:1 < main.fetch:12")
	s.Block(1, "sync.(*Cond).Wait", "main.fetch:13").Idle(0).At(8*ms).Wake(0, 1, "").At(9*ms).Run(1, 0)
	for i := range mostEvents + 2 {
		logIn(s, 7, "step", "\x1b\xff"+strconv.Itoa(i))
	}
	logIn(s, 0, "", "of no task").EndRegion(1, 7, "wait", "").At(10*ms).EndTask(1, 7)
	logIn(s, 0, "", "stray").Task(1, 8, "open").At(12 * ms)
	e := run(t, wire.Traces, s.Bytes(), nil)
	named := byName(spansOf(t, e))
	request, wait, open := named["request"], named["wait"], named["open"]
	got := valuesOf(wait.Attributes)
	delete(got, "code.file.path")
	for key, value := range got {
		if strings.Contains(key, "_ns") { // each simulated event takes a nanosecond
			got[key] = time.Duration(value.(int)).Round(time.Microsecond)
		}
	}
	if want := (map[string]any{
		"goscope.kind": "region", "goscope.task.id": 7, "goscope.goroutine.id": 1,
		"code.function.name": "main.fetch", "code.line.number": 12,
		"goscope.total_ns": 6 * ms, "goscope.exec_ns": 0 * ms,
		"goscope.sched_wait_ns": ms, "goscope.syscall_ns": 0 * ms,
		"goscope.block_ns.sync_cond_wait": 5 * ms,
	}); !maps.Equal(got, want) {
		t.Errorf("attributes are %v, want %v", got, want)
	}
	at := func(unixNano uint64) time.Duration {
		return time.Unix(0, int64(unixNano)).Sub(time.Unix(1700000000, 0)).Round(time.Microsecond)
	}
	if at(request.StartTimeUnixNano) != ms || at(request.EndTimeUnixNano) != 10*ms ||
		valuesOf(request.Attributes)["goscope.total_ns"] != int(9*ms) {
		t.Errorf("the task is %v to %v with %v", request.StartTimeUnixNano, request.EndTimeUnixNano, request.Attributes)
	}
	if last := request.Events[len(request.Events)-1]; len(request.Events) != mostEvents ||
		request.DroppedEventsCount != 2 ||
		last.Name != "step" || at(last.TimeUnixNano) != 9*ms || valuesOf(last.Attributes)["message"] != "\uFFFD127" {
		t.Errorf("%d events, %d dropped, the last %v", len(request.Events), request.DroppedEventsCount, last)
	}
	if len(wait.Events) != 1 || wait.Events[0].Name != "log" {
		t.Errorf("the region's events are %v", wait.Events)
	}
	if got := valuesOf(open.Attributes); got["goscope.incomplete"] != true || got["goscope.total_ns"] != nil ||
		at(open.EndTimeUnixNano) != 12*ms {
		t.Errorf("the open task is %v", open)
	}
	if len(e.warnings) != 1 || !strings.Contains(e.warnings[0], "left out 1 log ") {
		t.Errorf("warnings are %q", e.warnings)
	}
}

func manyRequests(n int) []byte {
	s := tracetest.NewSim(1)
	for i := 1; i <= n; i++ {
		s.At(time.Duration(i)*ms).Task(1, i, "request").Region(1, i, "work", "main.work:3").
			At(time.Duration(i)*ms+ms/2).EndRegion(1, i, "work", "").EndTask(1, i)
	}
	return s.Bytes()
}

func TestBatchesAreBoundedAndIDsRepeat(t *testing.T) {
	input := manyRequests(2000)
	first := run(t, wire.Traces, input, nil)
	ids := map[string]bool{}
	for _, span := range spansOf(t, first) {
		ids[string(span.SpanId)] = true
	}
	if len(ids) != 4000 || len(first.requests) < 3 {
		t.Errorf("%d ids in %d requests", len(ids), len(first.requests))
	}
	for _, request := range first.requests {
		var line strings.Builder
		if _, err := wire.NewFile(&line).Send(t.Context(), wire.Traces, request); err != nil ||
			len(request) > batchBytes+1000 || line.Len() > 1<<20 {
			t.Errorf("a request has %d bytes, and %d as JSON: %v", len(request), line.Len(), err)
		}
	}
	if !reflect.DeepEqual(first.requests, run(t, wire.Traces, input, nil).requests) {
		t.Error("a second export differs")
	}
	if other := spansOf(t, run(t, wire.Traces, manyRequests(1), nil)); ids[string(other[0].SpanId)] {
		t.Error("another trace has the same ids")
	}
}

func TestResource(t *testing.T) {
	for want, env := range map[string]map[string]string{
		"standard input": {"OTEL_RESOURCE_ATTRIBUTES": "team = a%2Cb+c,"},
		"listed":         {"OTEL_RESOURCE_ATTRIBUTES": "team=a%2Cb+c,service.name=listed"},
		"named": {"OTEL_RESOURCE_ATTRIBUTES": "team=a%2Cb+c,service.name=listed",
			"OTEL_SERVICE_NAME": "named"},
	} {
		got := valuesOf(decode[tracepb.TracesData](t,
			run(t, wire.Traces, manyRequests(1), env))[0].ResourceSpans[0].Resource.Attributes)
		if got["service.name"] != want || got["team"] != "a,b+c" {
			t.Errorf("with %v the resource is %v", env, got)
		}
	}
}

// BenchmarkSpans sets the whole export, from reading the trace on, beside the generated code's last step alone.
func BenchmarkSpans(b *testing.B) {
	const requests = 50_000
	x, sources := new(exporter), open(b, manyRequests(requests), func(string) {})
	exportTo := func(to wire.Destination) {
		if outcome := x.Export(b.Context(), wire.Traces, sources, to); outcome.Accepted != 2*requests {
			b.Fatal(outcome)
		}
	}
	kept := new(exported)
	exportTo(kept)
	built := decode[tracepb.TracesData](b, kept)
	marshalWith := func(marshal func(proto.Message) ([]byte, error)) {
		for _, request := range built {
			if _, err := marshal(request); err != nil {
				b.Fatal(err)
			}
		}
	}
	measure := func(name string, work func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				work()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/(2*requests), "ns/span")
		})
	}
	measure("export as protobuf", func() { exportTo(new(exported)) })
	measure("only proto.Marshal", func() { marshalWith(proto.Marshal) })
	measure("export as JSON", func() { exportTo(wire.NewFile(io.Discard)) })
	measure("only protojson.Marshal", func() { marshalWith(protojson.Marshal) })
}

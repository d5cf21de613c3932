package otlp

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	metricspb "go.opentelemetry.io/proto/slim/otlp/metrics/v1"

	"github.com/goscope/goscope/internal/export/otlp/wire"
)

// reading has every kind of metric, and those that must be left out.
func reading(second, n int) string {
	return fmt.Sprintf(`{"time":%q,"buckets":{"/sched/latencies:seconds":["-Inf",0,0.5,"+Inf"],`+
		`"/gc/heap/allocs-by-size:bytes":[1,9,17],"/bad:seconds":[2,1,0]},`+
		`"values":{"/sched/latencies:seconds":[0,%[2]d],"/gc/heap/allocs-by-size:bytes":[1,%[2]d],`+
		`"/bad:seconds":[1],"/unbounded:seconds":[1],`+
		`"/gc/heap/allocs:bytes":%[2]d,"/gc/heap/frees:objects":%[2]d,"/gc/heap/live:bytes":%[2]d,`+
		`"/sched/goroutines:goroutines":%[2]d,`+
		`"/cpu/classes/gc/pause:cpu-seconds":%[2]d.5,"/cpu/classes/gc/total:cpu-seconds":9,`+
		`"/gc/gomemlimit:bytes":9223372036854775807,`+
		`"/gc/gogc:percent":18446744073709551615,"/godebug/non-default-behavior/x:events":0,`+
		`"/later/go:ratio":0.5,"/memory/classes/total:bytes":100,`+
		`"/memory/classes/heap/released:bytes":30,"/memory/classes/heap/stacks:bytes":20},`+
		`"process":{"cpu_time_ns":%[2]d000000000,"rss_bytes":7}}`+"\n",
		time.Unix(1000+int64(second), 0).Format(time.RFC3339), n)
}

// pointsOf describes each point in a line.
func pointsOf(t *testing.T, e *exported) (lines []string) {
	for _, data := range decode[metricspb.MetricsData](t, e) {
		for _, m := range data.ResourceMetrics[0].ScopeMetrics[0].Metrics {
			add := func(kind string, temporality metricspb.AggregationTemporality, start, end uint64, value ...any) {
				lines = append(lines, fmt.Sprint(m.Name, " ", m.Unit, " ", kind,
					[]string{"", " delta", " cumulative"}[temporality], " ", start/1e9, "-", end/1e9, " ", value))
			}
			kind := map[bool]string{false: "sum", true: "counter"}[m.GetSum().GetIsMonotonic()]
			if m.GetGauge() != nil {
				kind = "gauge"
			}
			for _, p := range slices.Concat(m.GetSum().GetDataPoints(), m.GetGauge().GetDataPoints()) {
				add(kind, m.GetSum().GetAggregationTemporality(), p.StartTimeUnixNano, p.TimeUnixNano,
					float64(p.GetAsInt())+p.GetAsDouble(), valuesOf(p.Attributes))
			}
			for _, p := range m.GetHistogram().GetDataPoints() {
				add("histogram", m.GetHistogram().AggregationTemporality, p.StartTimeUnixNano, p.TimeUnixNano, p.Count,
					p.BucketCounts, p.ExplicitBounds)
			}
		}
	}
	if int64(len(lines)) != e.Accepted {
		t.Fatalf("%d points, and %d were counted", len(lines), e.Accepted)
	}
	return lines
}

func TestMetrics(t *testing.T) {
	got := pointsOf(t, run(t, wire.Metrics, []byte(reading(0, 3)+reading(2, 8)+reading(2, 9)), nil))
	got = slices.DeleteFunc(got, func(line string) bool {
		return !strings.Contains(line, "-1002 ") || strings.Contains(line, "memory.classes")
	})
	const want = `go.cpu.time s counter cumulative 1000-1002 [8.5 map[go.cpu.detailed_state:gc/pause go.cpu.state:gc]]
go.goroutine.count {goroutine} sum cumulative 1000-1002 [8 map[]]
go.memory.allocated By counter cumulative 1000-1002 [8 map[]]
go.memory.used By sum cumulative 1000-1002 [20 map[go.memory.type:stack]]
go.memory.used By sum cumulative 1000-1002 [50 map[go.memory.type:other]]
go.schedule.duration s histogram cumulative 1000-1002 [8 [0 8 0] [0 0.5]]
goscope.gc.heap.allocs_by_size.bytes By histogram cumulative 1000-1002 [9 [1 8 0] [8 16]]
goscope.gc.heap.frees.objects {objects} counter cumulative 1000-1002 [8 map[]]
goscope.gc.heap.live.bytes By gauge 0-1002 [8 map[]]
goscope.later.go.ratio {ratio} gauge 0-1002 [0.5 map[]]
process.cpu.time s counter cumulative 1000-1002 [8 map[]]
process.memory.usage By sum cumulative 1000-1002 [7 map[]]`
	if got := strings.Join(got, "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestTemporality(t *testing.T) {
	const histogram = "go.schedule.duration s histogram delta 1002-1003 [2 [0 2 0] [0 0.5]]"
	const level = "go.goroutine.count {goroutine} sum cumulative 1000-1003 [10 map[]]"
	for preference, counter := range map[string]string{
		"Delta":     "go.memory.allocated By counter delta 1002-1003 [2 map[]]",
		"lowmemory": "go.memory.allocated By counter cumulative 1000-1003 [10 map[]]",
	} {
		env := map[string]string{"OTEL_EXPORTER_OTLP_METRICS_TEMPORALITY_PREFERENCE": preference}
		got := pointsOf(t, run(t, wire.Metrics, []byte(reading(0, 3)+reading(2, 8)+reading(3, 10)), env))
		for _, want := range []string{histogram, level, counter} {
			if !slices.Contains(got, want) {
				t.Errorf("%s: no %q in %q", preference, want, got)
			}
		}
		if slices.ContainsFunc(got, func(line string) bool { return strings.Contains(line, "delta 1000-1000") }) {
			t.Errorf("%s: the first reading gave a delta", preference)
		}
	}
}

func TestManyReadingsAreBatched(t *testing.T) {
	var file strings.Builder
	for i := range 1000 {
		file.WriteString(reading(i, i+1))
	}
	e := run(t, wire.Metrics, []byte(file.String()), nil)
	if points := pointsOf(t, e); len(points) != 15*1000 || len(e.requests) < 2 ||
		len(e.requests[0]) > batchBytes*11/10 {
		t.Errorf("%d points in %d requests, the first of %d bytes", len(points), len(e.requests), len(e.requests[0]))
	}
}

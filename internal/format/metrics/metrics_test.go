package metrics

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"
)

const file = "" +
	`{"time":"2026-03-14T09:00:00Z","buckets":{"/sched/latencies:seconds":["-Inf",0,0.001,0.01,` +
	`"+Inf"]},"process":{"cpu_time_ns":5000000000},"values":{"/sched/latencies:seconds":[0,0,900],` +
	`"/sched/goroutines:goroutines":10,"/cpu/classes/gc/total:cpu-seconds":1,` +
	`"/gc/cycles/total:gc-cycles":7}}
{"time":"2026-03-14T09:00:02Z","values":{"/sched/goroutines:goroutines":50,` +
	`"/sched/latencies:seconds":[0,0,900]},"process":{"cpu_time_ns":6000000000}}
{"time":"2026-03-14T09:00:04Z","later":1,"process":{"cpu_time_ns":9000000000,"rss_bytes":1500},` +
	`"values":{"/sched/latencies:seconds":[0,95,904,1],"/sched/goroutines:goroutines":20,` +
	`"/cpu/classes/gc/total:cpu-seconds":2,"/gc/cycles/total:gc-cycles":10,"/later:things":{"a":1},` +
	`"/memory/classes/total:bytes":1300,"/memory/classes/heap/released:bytes":300,` +
	`"/memory/classes/heap/objects:bytes":500,"/gc/heap/live:bytes":350,` +
	`"/memory/classes/heap/free:bytes":60,"/memory/classes/heap/unused:bytes":40,` +
	`"/memory/classes/heap/stacks:bytes":200,"/memory/classes/profiling/buckets:bytes":30}}
`

func summarize(t *testing.T, text string) *Summary {
	t.Helper()
	s, err := Summarize(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestSummaryCoversOnlyTheWindow(t *testing.T) {
	s := summarize(t, file)
	const ms = time.Millisecond
	if want := (Percentiles{Count: 100, P50: ms, P90: ms, P99: 10 * ms, Max: 10 * ms}); *s.SchedLatency != want {
		t.Errorf("the latency is %+v", *s.SchedLatency)
	}
	if *s.GCCycles != 3 || *s.GCShare != 0.25 || *s.CPUTime != 4*time.Second || s.GCPauses != nil {
		t.Errorf("got %+v", s)
	}
	if g := s.Series[0]; g.Min != 10 || g.Max != 50 || g.Last != 20 || g.Steps[14] != 10 || g.Steps[15] != 50 ||
		g.Steps[31] != 20 {
		t.Errorf("the goroutines are %+v", g)
	}
	memory, _ := json.Marshal(s.Memory)
	const want = "" +
		`{"objects_bytes":500,"live_heap_bytes":350,"garbage_bytes":150,"free_heap_bytes":100,` +
		`"stacks_bytes":200,"profiling_bytes":30,"runtime_bytes":170,"total_bytes":1000,` +
		`"outside_bytes":500,"rss_bytes":1500}`
	if string(memory) != want {
		t.Errorf("the memory is %s", memory)
	}
	if cpu, ok := s.CPUBetween(s.Start.Add(time.Second), s.Start.Add(3*time.Second)); !ok || cpu != 2*time.Second {
		t.Errorf("the middle two seconds have %v, %v", cpu, ok)
	}
	if _, ok := s.CPUBetween(s.Start, s.Start.Add(5*time.Second)); ok {
		t.Error("the CPU time is known beyond the last reading")
	}
}

func TestDamage(t *testing.T) {
	clean := summarize(t, file)
	for name, text := range map[string]string{
		"cut by a kill":    file + `{"time":"2026-`,
		"saved on Windows": "\ufeff" + strings.ReplaceAll(file, "\n", "\r\n\r\n"),
	} {
		if got := summarize(t, text); !reflect.DeepEqual(got, clean) || !IsFile([]byte(text)) {
			t.Errorf("%s gives %+v", name, got)
		}
	}
	for text, want := range map[string]string{
		file + "oops\n" + file: "line 4 is damaged",
		file + file:            "before the last", file + strings.Repeat("x", MaxLine+1): "limit",
	} {
		if got := summarize(t, text); got.Readings != 3 || !strings.Contains(got.Warning, want) {
			t.Errorf("%d readings and the warning %q, want %q", got.Readings, got.Warning, want)
		}
	}
	for _, text := range []string{"", "{}\n", "<html>"} {
		if _, err := Summarize(strings.NewReader(text)); err == nil {
			t.Errorf("%q is taken for metrics", text)
		}
	}
}

func TestWriter(t *testing.T) {
	var out strings.Builder
	w := NewWriter(&out)
	for range 2 {
		if err := w.Write(Reading{
			Time:    time.Unix(0, 0).UTC(),
			Buckets: map[string][]Bound{"h": {Bound(math.Inf(-1)), 0.5, Bound(math.Inf(1))}},
			Values:  map[string]Value{"h": {Counts: []uint64{3, 0}}, "n": Integer(math.MaxUint64)},
		}); err != nil {
			t.Fatal(err)
		}
	}
	const want = "" +
		`{"time":"1970-01-01T00:00:00Z","buckets":{"h":["-Inf",0.5,"+Inf"]},"values":{"h":[3],` +
		`"n":18446744073709551615}}
{"time":"1970-01-01T00:00:00Z","values":{"h":[3],"n":18446744073709551615}}
`
	if out.String() != want {
		t.Errorf("got\n%s", out.String())
	}
}

func TestTooManyLines(t *testing.T) {
	if _, err := Summarize(strings.NewReader(strings.Repeat("\n", maxLines+1))); err == nil ||
		!strings.Contains(err.Error(), "lines") {
		t.Errorf("got %v", err)
	}
}

package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/goscope/goscope/internal/analysis/tally"

	metricspb "go.opentelemetry.io/proto/slim/otlp/metrics/v1"

	profilespb "go.opentelemetry.io/proto/slim/otlp/profiles/v1development"

	tracepb "go.opentelemetry.io/proto/slim/otlp/trace/v1"

	"github.com/goscope/goscope/internal/format/trace/tracetest"
	"github.com/goscope/goscope/internal/testenv"
)

// runWithOTel runs goscope with no variables of OpenTelemetry's but the given ones, which lack their prefix.
func runWithOTel(t *testing.T, env []string, args ...string) (status int, stdout, stderr string) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "OTEL_") {
			t.Setenv(name, "")
		}
	}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv("OTEL_EXPORTER_OTLP_"+name, value)
	}
	return goscope(t, nil, args...)
}

// otlpRecording has real profiles and metrics, and a trace with tasks and regions.
func otlpRecording(t *testing.T) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(testenv.Root("internal", "cli", "testdata", "recordings",
		"format1-profiles"))); err != nil {
		t.Fatal(err)
	}
	writeIn(t, dir, "trace.out", shop())
	return dir
}

// figures are totals by name. Zeros are left out.
type figures map[string]int64

func (f figures) add(value int64, name ...string) {
	if value != 0 {
		f[strings.Join(name, " ")] += value
	}
}

func reportedFigures(t *testing.T, input string) figures {
	type total struct {
		Total int64 `json:"total_ns"`
	}
	type objects struct{ Bytes, Objects int64 }
	type annotation struct {
		total
		Name              string
		Count, Incomplete int64
		States            tally.Breakdown
	}
	var r struct {
		Tasks, Regions []annotation
		CPU            struct{ Total int64 } `json:"cpu_profile"`
		Memory         struct {
			Allocated objects
			InUse     objects `json:"in_use"`
			Breakdown struct {
				Total int64 `json:"total_bytes"`
			}
		}
		Contention struct {
			Holders total `json:"lock_holders"`
		}
		Leaks   struct{ Goroutines int64 }
		Metrics struct {
			Readings int64
			Values   []struct {
				Name string
				Last float64
			}
		}
	}
	_, stdout, stderr := runWithOTel(t, nil, "report", "-json", "-no-compiler", input)
	if err := json.Unmarshal([]byte(stdout), &r); err != nil {
		t.Fatal(err, stderr)
	}
	f := figures{}
	for kind, list := range map[string][]annotation{"task": r.Tasks, "region": r.Regions} {
		for _, a := range list {
			for key, value := range map[string]int64{
				"count": a.Count, "incomplete": a.Incomplete, "duration": a.Total,
				"total_ns": int64(a.States.Total), "exec_ns": int64(a.States.Exec),
				"sched_wait_ns": int64(a.States.SchedWait), "syscall_ns": int64(a.States.Syscall),
				"block_ns.select": int64(a.States.Block["select"]),
			} {
				f.add(value, kind, a.Name, key)
			}
		}
	}
	maps.Copy(f, figures{
		"cpu": r.CPU.Total, "alloc_space": r.Memory.Allocated.Bytes,
		"alloc_objects": r.Memory.Allocated.Objects, "inuse_space": r.Memory.InUse.Bytes,
		"mutex_delay": r.Contention.Holders.Total, "goroutineleak": r.Leaks.Goroutines,
		"readings": r.Metrics.Readings, "go.memory.used": r.Memory.Breakdown.Total,
	})
	for _, v := range r.Metrics.Values {
		if name, ok := map[string]string{
			"/gc/heap/allocs:bytes": "go.memory.allocated", "/sched/goroutines:goroutines": "go.goroutine.count",
			"/sched/latencies:seconds": "go.schedule.duration",
		}[v.Name]; ok {
			f[name] = int64(v.Last)
		}
	}
	if len(f) < 20 || slices.Contains(slices.Collect(maps.Values(f)), 0) {
		t.Fatalf("the report lacks figures: %v", f)
	}
	return f
}

func (f figures) addSpans(t *testing.T, c *collector) {
	for _, data := range received[tracepb.TracesData](t, c, "traces") {
		for _, span := range data.ResourceSpans[0].ScopeSpans[0].Spans {
			kind, duration := span.Attributes[0].Value.GetStringValue(),
				int64(span.EndTimeUnixNano-span.StartTimeUnixNano)
			for _, a := range span.Attributes {
				f.add(a.Value.GetIntValue(), kind, span.Name, strings.TrimPrefix(a.Key, "goscope."))
				if a.Value.GetBoolValue() {
					f.add(1, kind, span.Name, "incomplete")
					duration = 0
				}
			}
			f.add(1, kind, span.Name, "count")
			f.add(duration, kind, span.Name, "duration")
		}
	}
}

// addMetrics takes the last reading.
func (f figures) addMetrics(t *testing.T, c *collector) {
	for _, data := range received[metricspb.MetricsData](t, c, "metrics") {
		for _, m := range data.ResourceMetrics[0].ScopeMetrics[0].Metrics {
			points := m.GetSum().GetDataPoints()
			for _, p := range points {
				if p.TimeUnixNano == points[len(points)-1].TimeUnixNano {
					f.add(p.GetAsInt(), m.Name)
				}
			}
			if points := m.GetHistogram().GetDataPoints(); m.Name == "go.schedule.duration" {
				f.add(int64(len(points)), "readings")
				for _, count := range points[len(points)-1].BucketCounts {
					f.add(int64(count), m.Name)
				}
			}
		}
	}
}

func (f figures) addProfiles(t *testing.T, c *collector) {
	for _, data := range received[profilespb.ProfilesData](t, c, "profiles") {
		p := data.ResourceProfiles[0].ScopeProfiles[0].Profiles[0]
		measure := data.Dictionary.StringTable[p.SampleType.TypeStrindex]
		if p.DurationNano == 0 { // a state, of which the last counts
			f[measure] = 0
		}
		for _, s := range p.Samples {
			f.add(s.Values[0], measure)
		}
	}
}

func TestOTLPReachesACollector(t *testing.T) {
	input := otlpRecording(t)
	want := reportedFigures(t, input)
	check := func(t *testing.T, c *collector) {
		got := figures{}
		got.addSpans(t, c)
		got.addMetrics(t, c)
		got.addProfiles(t, c)
		for name, value := range want {
			if got[name] != value {
				t.Errorf("%s is %d in the Collector and %d in the report", name, got[name], value)
			}
		}
	}
	for _, protocol := range []string{"http/protobuf", "http/json", "grpc"} {
		for _, secure := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s,TLS and gzip=%v", protocol, secure), func(t *testing.T) {
				c := startCollector(t, secure, "traces", "metrics", "profiles")
				address := c.http
				if protocol == "grpc" {
					address = c.grpc
				}
				env := []string{"PROTOCOL=" + protocol, "TIMEOUT=0", "ENDPOINT=http://" + address}
				if certificate := filepath.Join(c.dir, "cert.pem"); secure {
					env = append(env, "ENDPOINT=https://"+address)
					if status, _, stderr := runWithOTel(t, env, "export", "-format", "otlp", input); status != 1 ||
						!strings.Contains(stderr, "cannot be reached securely") {
						t.Errorf("without trust in the server: status %d\n%s", status, stderr)
					}
					env = append(env, "COMPRESSION=gzip", "CERTIFICATE="+certificate, "CLIENT_CERTIFICATE="+certificate,
						"CLIENT_KEY="+filepath.Join(c.dir, "key.pem"))
				}
				if status, _, stderr := runWithOTel(t, env, "export", "-format", "otlp", input); status != 0 ||
					!strings.Contains(stderr, "profiles (experimental) to") {
					t.Fatalf("status %d\n%s", status, stderr)
				}
				check(t, c)
			})
		}
	}
	t.Run("the lines of a file", func(t *testing.T) {
		c := startCollector(t, false, "traces", "metrics", "profiles")
		_, lines, _ := runWithOTel(t, nil, "export", "-format", "otlp", "-o", "-", input)
		for line := range strings.Lines(lines) {
			path := map[string]string{"Spans": "v1/traces", "Metri": "v1/metrics",
				"Profi": "v1development/profiles"}[line[len(`{"resource`):][:5]]
			response, err := http.Post("http://"+c.http+"/"+path, "application/json", strings.NewReader(line))
			if err != nil {
				t.Fatal(err)
			}
			response.Body.Close()
		}
		check(t, c)
	})
}

func TestOTLPToACollectorThatLacksASignal(t *testing.T) {
	input := otlpRecording(t)
	for _, test := range []struct {
		protocol, takes, signals string
		status                   int
		stderr                   string
	}{
		{"http/protobuf", "metrics", "", 0, "warning: left out the profiles, .* 404"},
		{"grpc", "metrics", "", 0, "warning: left out the profiles, .* UNIMPLEMENTED"},
		{"grpc", "metrics", "profiles,traces", 1, "goscope: the profiles were not sent"},
		{"http/json", "profiles", "", 1, "(?s)sent .* profiles .*the metrics were not sent.*-signals"},
	} {
		c := startCollector(t, false, "traces", test.takes)
		args := []string{
			"export", "-format", "otlp", "-o",
			"http://" + map[bool]string{true: c.grpc, false: c.http}[test.protocol == "grpc"], input,
		}
		if test.signals != "" {
			args = append(args, "-signals", test.signals)
		}
		status, _, stderr := runWithOTel(t, []string{"PROTOCOL=" + test.protocol, "TIMEOUT=0"}, args...)
		got := figures{}
		got.addSpans(t, c)
		if status != test.status || !regexp.MustCompile(test.stderr).MatchString(stderr) ||
			got["task checkout count"] != 3 {
			t.Errorf("%+v: status %d, %v\n%s", test, status, got, stderr)
		}
	}
}

func TestOTLPCountsWhatIsLost(t *testing.T) {
	dir, s := t.TempDir(), tracetest.NewSim(1)
	for task := 1; task <= 3000; task++ {
		s.Task(1, task, "request").EndTask(1, task)
	}
	writeIn(t, dir, "trace.out", s.Bytes())
	for _, test := range []struct {
		answer       int // to the second request
		body         string
		status       int
		sendsAll     bool
		stderr, also string
	}{
		{
			200, `{"partialSuccess":{"rejectedSpans":"2","errorMessage":"too old"}}`,
			1, true, "rejected 2 of 3,000 spans: too old", "sent 2,998 spans",
		},
		{200, `{"partialSuccess":{"errorMessage":"slow down"}}`, 0, true, "warning: .*: slow down", "sent 3,000 spans"},
		{
			400, `{"message":"bad span"}`, 1, true,
			`rejected [\d,]+ of 3,000 spans: .*400 Bad Request: bad span`, "See its log",
		},
		{401, ``, 1, false, "the rest of the traces were not sent: .*401", "OTEL_EXPORTER_OTLP_HEADERS"},
	} {
		var requests atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if _, _ = io.Copy(io.Discard, r.Body); requests.Add(1) == 2 {
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(test.answer)
				_, _ = io.WriteString(w, test.body)
			}
		}))
		status, _, stderr := runWithOTel(t, []string{"TIMEOUT=0"}, "export", "-format", "otlp", "-signals", "traces",
			"-o", server.URL, filepath.Join(dir, "trace.out"))
		server.Close()
		if status != test.status || !regexp.MustCompile(test.stderr).MatchString(stderr) ||
			!strings.Contains(stderr, test.also) || test.sendsAll && requests.Load() != 4 {
			t.Errorf("%+v: status %d after %d requests\n%s", test, status, requests.Load(), stderr)
		}
	}
}

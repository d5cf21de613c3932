package otlp

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	metricspb "go.opentelemetry.io/proto/slim/otlp/metrics/v1"

	"github.com/goscope/goscope/internal/export/otlp/wire"
)

// metricsOf exports a recording with one reading, in the given minute, and with more fields in its manifest.
func metricsOf(t *testing.T, minute int, fields string, env map[string]string) *metricspb.ResourceMetrics {
	dir, start := t.TempDir(), fmt.Sprintf("2026-01-01T00:%02d:00Z", minute)
	for name, content := range map[string]string{
		"manifest.json": fmt.Sprintf(`{"format": 1, "start": %q, %s}`, start, fields),
		"metrics.jsonl": fmt.Sprintf(`{"time": %q, "values": {"/gc/heap/allocs:bytes": 5}}`+"\n", start),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return decode[metricspb.MetricsData](t, run(t, wire.Metrics, dir, env))[0].ResourceMetrics[0]
}

func TestRecordingsOfOneProcessAreOneSeries(t *testing.T) {
	series := func(minute int, fields string) string {
		m := metricsOf(t, minute, fields, nil)
		since := m.ScopeMetrics[0].Metrics[0].GetSum().DataPoints[0].StartTimeUnixNano
		return fmt.Sprint(valuesOf(m.Resource.Attributes)["service.instance.id"], " ", since)
	}
	const process = `"service": "shop", "process_start": "2026-01-01T00:00:00Z"`
	first := series(1, process)
	if incident := series(2, process+`, "trigger": "slow", "end": "2026-01-01T00:03:00Z"`); incident != first {
		t.Errorf("one process is %q and %q", first, incident)
	}
	id, _, _ := strings.Cut(first, " ")
	for _, other := range []string{process + `, "host": "b"`, strings.Replace(process, "00Z", "00.000001Z", 1)} {
		if strings.HasPrefix(series(1, other), id) {
			t.Errorf("another process has the same id: %s", other)
		}
	}
}

func TestVariablesOnlyFillInTheResource(t *testing.T) {
	env := map[string]string{
		"OTEL_SERVICE_NAME":        "uploader",
		"OTEL_RESOURCE_ATTRIBUTES": "service.name=a,host.name=b,service.instance.id=uploader-1,service.version=7",
	}
	m := metricsOf(t, 1, `"service": "shop", "host": "web-1", "command": ["shop", "-password=s3cret"]`, env)
	got := valuesOf(m.Resource.Attributes)
	if got["service.name"] != "shop" || got["host.name"] != "web-1" || got["service.version"] != "7" {
		t.Errorf("the resource is %v", got)
	}
	if all := m.String(); strings.Contains(all, "uploader") || strings.Contains(all, "s3cret") {
		t.Errorf("sent %s", all)
	}
}

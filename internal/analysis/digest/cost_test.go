package digest

import (
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/analysis/procs"
)

func TestRecordingCostGoesByEventsAndByWhatTheProgramWaitsFor(t *testing.T) {
	for _, tc := range []struct {
		eventRate float64
		state     string
		want      string
	}{
		{4e6, "running", "by at least 25%"},
		{1e6, "running", ""},
		{4e6, "network", ""},
	} {
		d := &digester{Digest: new(Digest), trace: &analysis.Summary{
			Trace:      analysis.Trace{Duration: time.Second, EventRate: tc.eventRate},
			Processors: &procs.Processors{Capacity: time.Second},
			Path:       &critical.Path{States: map[string]time.Duration{tc.state: time.Second}},
		}}
		d.checkTracingCost()
		if got := strings.Join(d.caveatTexts(), ""); !strings.Contains(got, tc.want) || tc.want == "" && got != "" {
			t.Errorf("%v events a second, %s: %q, want %q", tc.eventRate, tc.state, got, tc.want)
		}
	}
}

package cli

import (
	"strings"
	"testing"
)

func TestRecordUsage(t *testing.T) {
	for _, tc := range []struct {
		line           string
		status         int
		stdout, stderr string
	}{
		{"run -help", 0, "goscope run ./cmd/indexer", ""},
		{"run -race --help", 0, "-max-size SIZE", ""},
		{"test -h", 0, "goscope test ./...", ""},
		{"help test", 0, "-duration D", ""},
		{"run", 125, "", "no package given"},
		{"run -durration 3s .", 125, "", "run has no flag -durration"},
		{"build -tagz x .", 2, "", "build has no flag -tagz"},
		{"run -json .", 125, "", "goscope report -json"},
		{"run -o", 125, "", "-o needs a value"},
		{"test . -run", 125, "", "-run needs a value"},
		{"run -duration soon .", 125, "", `invalid value "soon" for -duration`},
		{"run -duration=-1s .", 125, "", "cannot be negative"},
		{"run -profilers cpu,disk .", 125, "", `"disk" is not one of trace, cpu`},
		{"run -profilers cpu,no-cpu .", 125, "", "nothing to record"},
		{"run -block-rate 0 .", 125, "", "use -profilers"},
		{"run -period 1ms .", 125, "", "at least 100ms"},
		{"run -perf-rate 0 .", 125, "", "from 1 to 100000"},
		{"test -perf-events= .", 125, "", "needs an event"},
		{"test -max-size 10 .", 125, "", "at least 1MB"},
		{"test --max-size=big .", 125, "", "at least 1MB"},
	} {
		var stdout, stderr strings.Builder
		status := Main(t.Context(), strings.Fields("goscope "+tc.line), nil, &stdout, &stderr)
		if status != tc.status || !strings.Contains(stdout.String(), tc.stdout) ||
			!strings.Contains(stderr.String(), tc.stderr) {
			t.Errorf("%s: status %d, want %d with %q\n%s%s", tc.line, status, tc.status, tc.stdout+tc.stderr, &stdout,
				&stderr)
		}
	}
}

package gate

import (
	"slices"
	"testing"
)

func TestParseLimits(t *testing.T) {
	for text, want := range map[string][]Limit{
		"elapsed=10, CPU=5%":        {{Elapsed, "", 0.1}, {CPU, "", 0.05}},
		"wall=0,allocated_bytes=20": {{Elapsed, "", 0}, {Allocated, "", 0.2}},
		"p99=1,checkout.p99=50":     {{P99, "", 0.01}, {P99, "checkout", 0.5}},
		"p99:GET /a,b?c=d=25,cpu=1": {{P99, "GET /a,b?c=d", 0.25}, {CPU, "", 0.01}},
	} {
		if got, err := ParseLimits(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{
		"", "cpu", "cpu=", "cpu=NaN", "cpu=Inf", "cpu=-1", "cpu=1,", "heat=1", "p99:=1", "p99:a", "=1",
	} {
		if got, err := ParseLimits(text); err == nil {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

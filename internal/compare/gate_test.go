package compare

import (
	"slices"
	"testing"
)

func TestParseGates(t *testing.T) {
	for text, want := range map[string][]Gate{
		"elapsed=10, CPU=5%":        {{Elapsed, "", 0.1}, {CPU, "", 0.05}},
		"wall=0,allocated_bytes=20": {{Elapsed, "", 0}, {Allocated, "", 0.2}},
		"p99=1,checkout.p99=50":     {{P99, "", 0.01}, {P99, "checkout", 0.5}},
		"p99:GET /a,b?c=d=25,cpu=1": {{P99, "GET /a,b?c=d", 0.25}, {CPU, "", 0.01}},
	} {
		if got, err := ParseGates(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "cpu", "cpu=", "cpu=NaN", "cpu=Inf", "cpu=-1", "cpu=1,", "heat=1", "p99:=1", "p99:a", "=1"} {
		if got, err := ParseGates(text); err == nil {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestJudge(t *testing.T) {
	judge := func(g Gate, before, after int64) Verdict {
		c := compared(t, cpuProfile(0, map[string]int64{"main.a": before}), cpuProfile(0, map[string]int64{"main.a": after}), "")
		return g.Judge([]*Comparison{c})[0]
	}
	for _, test := range []struct {
		before, after int64
		trips         bool
	}{{100, 107, false}, {100, 108, true}, {100, 1, false}, {0, 1, true}, {0, 0, false}} {
		if v := judge(Gate{CPU, "", 0.07}, test.before, test.after); v.Tripped != test.trips || v.Error != "" {
			t.Errorf("%+v: got %+v", test, v)
		}
	}
	for _, g := range []Gate{{Elapsed, "", 1}, {Allocated, "", 1}, {P99, "", 1}, {P99, "checkout", 1}} {
		if v := judge(g, 1, 1); v.Error == "" {
			t.Errorf("%v passed without being measured", g)
		}
	}
}

package trial

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"
)

const rightReport = `{
	"findings": [{"id": "lock-contention", "culprit": {"func": "main.hold"}, "task": "GET /a/{id}"}],
	"tasks": [
		{"name": "GET /a/{id}", "kind": "http", "handler": {"func": "main.a"}, "count": 100, "p50_ns": 7500000},
		{"name": "p.S/B", "kind": "grpc", "handler": {"func": "main.b"}, "count": 50, "p50_ns": 2000000}]}`

func TestJudge(t *testing.T) {
	seen := []Measured{
		{Route: "GET /a/{id}", Handler: "main.a", Count: 100, P50: 10 * time.Millisecond},
		{Route: "/p.S/B", Handler: "main.b", Count: 50, P50: time.Millisecond},
	}
	locked := Expectation{Findings: []string{"lock-contention"}, Culprit: []string{"main.hold"}, Handler: "main.a"}
	for name, test := range map[string]struct {
		Expectation
		whole   bool
		replace []string
		misses  string
	}{
		"right":            {locked, true, nil, ""},
		"other id":         {locked, true, []string{"lock-contention", "stall"}, "finding"},
		"other culprit":    {locked, true, []string{"main.hold", "main.wait"}, "finding"},
		"any culprit":      {Expectation{Findings: locked.Findings}, true, []string{"main.hold", "main.wait"}, ""},
		"other sufferer":   {locked, true, []string{`"task": "GET`, `"task": "PUT`}, "suffers"},
		"not quiet":        {Expectation{}, true, nil, "quiet"},
		"quiet":            {Expectation{}, true, []string{"findings", "other"}, ""},
		"one short":        {locked, true, []string{": 100", ": 99"}, "counts"},
		"attached, short":  {locked, false, []string{": 100", ": 99"}, ""},
		"median too low":   {locked, false, []string{"7500000", "7499999"}, "medians"},
		"found by route":   {locked, true, []string{"main.a", "main.x", "main.b", "main.y"}, "handlers handlers"},
		"found by handler": {locked, true, []string{"p.S/B", "b"}, ""},
		"not found":        {locked, false, []string{"p.S/B", "b", "main.b", ""}, "handlers kinds medians"},
	} {
		var got Report
		if err := json.Unmarshal([]byte(strings.NewReplacer(test.replace...).Replace(rightReport)), &got); err != nil {
			t.Fatal(err)
		}
		s := Judge(test.Expectation, seen, got, test.whole)
		if !slices.EqualFunc(s.misses, strings.Fields(test.misses), strings.HasPrefix) {
			t.Errorf("%s: want the misses %q, got %q", name, test.misses, s.misses)
		}
	}
}

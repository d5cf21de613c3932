package main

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
	seen := truth{Endpoints: []measured{
		{Route: "GET /a/{id}", Handler: "main.a", Count: 100, P50: 10 * time.Millisecond},
		{Route: "/p.S/B", Handler: "main.b", Count: 50, P50: time.Millisecond},
	}}
	locked := expectation{Findings: []string{"lock-contention"}, Culprit: []string{"main.hold"}, Handler: "main.a"}
	for name, test := range map[string]struct {
		expectation
		mode    string
		replace []string
		misses  string
	}{
		"right":            {locked, runMode, nil, ""},
		"other id":         {locked, runMode, []string{"lock-contention", "stall"}, "finding"},
		"other culprit":    {locked, runMode, []string{"main.hold", "main.wait"}, "finding"},
		"other sufferer":   {locked, runMode, []string{`"task": "GET`, `"task": "PUT`}, "suffers"},
		"not quiet":        {expectation{}, runMode, nil, "quiet"},
		"quiet":            {expectation{}, runMode, []string{"findings", "other"}, ""},
		"one short":        {locked, runMode, []string{": 100", ": 99"}, "counts"},
		"attached, short":  {locked, attachMode, []string{": 100", ": 99"}, ""},
		"median too low":   {locked, attachMode, []string{"7500000", "7499999"}, "medians"},
		"found by route":   {locked, runMode, []string{"main.a", "main.x", "main.b", "main.y"}, "handlers handlers"},
		"found by handler": {locked, runMode, []string{"p.S/B", "b"}, ""},
		"not found":        {locked, attachMode, []string{"p.S/B", "b", "main.b", ""}, "handlers kinds medians"},
	} {
		var got report
		if err := json.Unmarshal([]byte(strings.NewReplacer(test.replace...).Replace(rightReport)), &got); err != nil {
			t.Fatal(err)
		}
		s := judge(testCase{expectation: test.expectation, mode: test.mode}, seen, got)
		if !slices.EqualFunc(s.misses, strings.Fields(test.misses), strings.HasPrefix) {
			t.Errorf("%s: want the misses %q, got %q", name, test.misses, s.misses)
		}
	}
}

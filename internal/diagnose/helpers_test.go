package diagnose

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/digest"
	"github.com/goscope/goscope/internal/trace"
	"github.com/goscope/goscope/internal/trace/tracetest"
)

const (
	us = time.Microsecond
	ms = time.Millisecond

	joins = "sync.(*WaitGroup).Wait < main.main:2"
	done  = "sync.(*WaitGroup).Done < "
)

type (
	sim = tracetest.Sim
	g   = tracetest.G
)

func inputOf(t testing.TB, src trace.Source) Input {
	t.Helper()
	summary, err := analysis.Summarize(context.Background(), src, analysis.Options{Top: 3})
	if err != nil {
		t.Fatal(err)
	}
	return Input{Trace: summary, Digest: new(digest.Digest), Name: "trace.out"}
}

// verdict writes findings as in "lock-contention in main.add (underused-cores)".
func verdict(findings []Finding) string {
	var list []string
	for _, f := range findings {
		line := string(f.ID) + " in " + f.Culprit.Func
		for _, symptom := range f.Symptoms {
			line += " (" + string(symptom.ID) + ")"
		}
		list = append(list, line)
	}
	return strings.Join(list, ", ")
}

// want checks the verdict, and returns the first finding.
func want(t *testing.T, in Input, expected string) Finding {
	t.Helper()
	findings := Of(in)
	if _, err := json.Marshal(findings); err != nil || verdict(findings) != expected {
		t.Errorf("got %q, want %q; %v\n%+v", verdict(findings), expected, err, findings)
	}
	for _, f := range findings {
		if f.Summary == "" || f.Advice == "" || len(f.Evidence) == 0 || !strings.HasPrefix(f.Command, "goscope ") || in.Trace != nil && f.Cost > in.Trace.Trace.Duration {
			t.Errorf("not whole: %+v", f)
		}
	}
	return append(findings, Finding{})[0]
}

func wantOf(t *testing.T, s *sim, expected string) Finding {
	t.Helper()
	return want(t, inputOf(t, s.Reader()), expected)
}

func wantCost(t *testing.T, f Finding, kind CostKind, cost time.Duration) {
	t.Helper()
	if f.CostKind != kind || (f.Cost-cost).Abs() > cost/50 {
		t.Errorf("%s costs %v of %s, want %v of %s", f.ID, f.Cost, f.CostKind, cost, kind)
	}
}

func wantWords(t *testing.T, f Finding, words string) {
	t.Helper()
	if !strings.Contains(f.Summary, words) {
		t.Errorf("%q is not in %q", words, f.Summary)
	}
}

// timerWait has goroutine id wait on processor 0 from one time to another.
func timerWait(s *sim, id g, from, to time.Duration, reason, stack string) *sim {
	return s.At(from).Block(id, reason, stack).At(to).Wake(0, id, "").Run(id, 0)
}

package verdict

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
	"github.com/goscope/goscope/internal/stack"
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

var modules = stack.Modules{
	Own: []string{"example.com/app"}, Dependencies: []string{"example.com/lib", "golang.org/x/time"},
}

func inputOf(t testing.TB, src trace.Source) Input {
	t.Helper()
	summary, err := analysis.Summarize(context.Background(), src, analysis.Options{Top: 3, Modules: modules})
	if err != nil {
		t.Fatal(err)
	}
	return Input{
		Trace: summary, Digest: new(digest.Digest), Manifest: &recording.Manifest{Modules: modules},
		Name: "trace.out",
	}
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

// want checks the verdict, and returns the first finding. A simulated goroutine computes
// whenever it does not wait, so hot spots count only where one is expected.
func want(t *testing.T, in Input, expected string) Finding {
	t.Helper()
	whole := Of(in)
	wantWholeAnswer(t, in, whole.Answer)
	findings := whole.Findings
	if !strings.Contains(expected, string(CPUHotspot)) {
		findings = withoutHotspots(findings)
	}
	if _, err := json.Marshal(whole); err != nil || verdict(findings) != expected {
		t.Errorf("got %q, want %q; %v\n%+v", verdict(findings), expected, err, findings)
	}
	for _, f := range findings {
		if f.Summary == "" || f.Advice == "" || len(f.Evidence) == 0 || !strings.HasPrefix(f.Command, "goscope ") ||
			in.Trace != nil && f.Cost > in.Trace.Trace.Duration {
			t.Errorf("not whole: %+v", f)
		}
	}
	return append(findings, Finding{})[0]
}

func withoutHotspots(findings []Finding) (kept []Finding) {
	for _, f := range findings {
		if f.ID != CPUHotspot {
			f.Symptoms = withoutHotspots(f.Symptoms)
			kept = append(kept, f)
		}
	}
	return kept
}

func wantWholeAnswer(t *testing.T, in Input, answer *Answer) {
	t.Helper()
	if answer == nil {
		if in.Trace != nil && in.Trace.Trace.Duration > 0 {
			t.Error("a trace has no answer")
		}
		return
	}
	var sum time.Duration
	for i, p := range answer.Parts {
		sum += p.Time
		if p.Time <= 0 || i > 0 && p.Time > answer.Parts[i-1].Time {
			t.Errorf("part %d is out of order: %+v", i, answer.Parts)
		}
	}
	if sum != answer.Time || in.Trace != nil && answer.Subject == OfElapsed && sum != in.Trace.Trace.Duration {
		t.Errorf("the parts add up to %v: %+v", sum, answer)
	}
}

// frames reads a stack as the simulator does, innermost first.
func frames(text string) (s stack.Stack) {
	for call := range strings.SplitSeq(text, " < ") {
		function, line, _ := strings.Cut(call, ":")
		frame := stack.Frame{Func: function, File: "main.go"}
		frame.Line, _ = strconv.ParseInt(line, 10, 64)
		s = append(s, frame)
	}
	return s
}

// profileOf has stacks with their values, and covers a second.
func profileOf(kind profile.Type, values map[string]time.Duration) *profile.Profile {
	p := &profile.Profile{Type: kind, Duration: time.Second}
	for _, text := range slices.Sorted(maps.Keys(values)) {
		p.Samples = append(p.Samples, profile.Sample{Stack: frames(text), Value: int64(values[text])})
	}
	return p
}

func wantPlaces(t *testing.T, f Finding, inside, via string) {
	t.Helper()
	if f.Inside.Func != inside || f.Via.Func != via {
		t.Errorf("%s is inside %q via %q, want %q via %q", f.ID, f.Inside.Func, f.Via.Func, inside, via)
	}
}

func wantAdvice(t *testing.T, f Finding, words string) {
	t.Helper()
	if !strings.Contains(f.Advice, words) {
		t.Errorf("%q is not in %q", words, f.Advice)
	}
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

// computing has main and some helpers run for a second, with a sample of main every 10 ms.
func computing(procs, helpers int, stack string) *sim {
	s := tracetest.NewSim(procs)
	for i := range helpers {
		s.Go(1, g(10+i), "main.help", "main.main:1").Run(g(10+i), 1+i)
	}
	for i := range time.Duration(100) {
		s.At(i*10*ms).Sample(1, stack)
	}
	return s.At(time.Second)
}

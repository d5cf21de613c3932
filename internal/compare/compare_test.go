package compare

import (
	"bytes"
	"math"
	"reflect"
	"testing"
	"time"

	pprof "github.com/google/pprof/profile"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
	"github.com/goscope/goscope/internal/stack"
	"github.com/goscope/goscope/internal/verdict"
)

const ms = time.Millisecond

// job runs tasks in a row, each on the CPU for half its time and asleep for the rest.
func job(t *testing.T, producer recording.Producer, tasks int, each time.Duration) *Input {
	s, length := tracetest.NewSim(1), time.Duration(tasks)*each
	for i := range tasks {
		start := time.Duration(i) * each
		s.At(start).Task(1, i+1, "checkout").At(start+each/2).Block(1, "sleep", "time.Sleep < main.nap:3").Idle(0)
		s.At(start+each).Wake(0, 1, "").Run(1, 0).EndTask(1, i+1)
	}
	summary, err := analysis.Summarize(t.Context(), s.Reader(), analysis.Options{Top: 1})
	if err != nil {
		t.Fatal(err)
	}
	in := cpuProfile(length, map[string]int64{"main.work": int64(length / 2 / (10 * ms))})
	in.LoneType, in.Trace = "", summary
	in.Manifest = recording.Manifest{Producer: producer, TraceFlushed: true,
		Exit: recording.Exit{Reason: recording.ExitNormal}}
	return in
}

func cpuProfile(length time.Duration, samples map[string]int64) *Input {
	p := &profile.Profile{Type: profile.CPU, Measure: profile.Time(profile.CPU), Duration: length, Period: 10 * ms}
	for name, n := range samples {
		// Lines differ from one profile to the next, as they do between builds.
		p.Samples = append(p.Samples, profile.Sample{Stack: stack.Stack{{Func: name, File: "/src/main.go", Line: n}},
			Count: n, Value: n * int64(p.Period)})
	}
	return &Input{LoneType: profile.CPU, Profiles: map[profile.Type]*profile.Profile{profile.CPU: p}}
}

func compared(t *testing.T, before, after *Input, per Per) *Comparison {
	t.Helper()
	c, err := Of(before, after, Options{Per: per, Types: []profile.Type{profile.CPU}, Top: 5})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// grew allows for the nanoseconds between the steps of a simulation.
func grew(c *Change, delta float64) bool {
	return c != nil && c.Delta != nil && math.Abs(*c.Delta-delta) < 1e-4
}

func TestBasis(t *testing.T) {
	run, attach := recording.ByRun, recording.ByAttach
	stopped, work := job(t, run, 4, 200*ms), func(n int64) map[string]int64 { return map[string]int64{"main.work": n} }
	stopped.Manifest.Exit.Reason = recording.ExitDuration
	for name, test := range map[string]struct {
		old, new   *Input
		ask, want  Per
		cpu        float64
		hasElapsed bool
	}{
		"a run twice as fast":   {job(t, run, 20, 200*ms), job(t, run, 20, 100*ms), "", InTotal, -0.5, true},
		"a run with more tasks": {job(t, run, 20, 100*ms), job(t, run, 40, 100*ms), "", PerTask, 0, true},
		"windows with tasks":    {job(t, attach, 20, 100*ms), job(t, attach, 10, 200*ms), "", PerTask, 1, false},
		"windows with a chore":  {job(t, attach, 2, 100*ms), job(t, attach, 6, 100*ms), "", PerSecond, 0, false},
		"ended by -duration":    {job(t, run, 2, 200*ms), stopped, "", PerSecond, 0, false},
		"windows, in totals":    {job(t, attach, 2, 100*ms), job(t, attach, 6, 100*ms), InTotal, InTotal, 2, true},
		"runs, per second":      {job(t, run, 20, 200*ms), job(t, run, 20, 100*ms), PerSecond, PerSecond, 0, true},
		"profiles of runs": {
			cpuProfile(2300*ms, work(200)), cpuProfile(1200*ms, work(100)), "", InTotal, -0.5, true,
		},
		"profiles of windows": {
			cpuProfile(10000*ms, work(100)), cpuProfile(30000*ms, work(300)), "", PerSecond, 0, false,
		},
	} {
		c := compared(t, test.old, test.new, test.ask)
		if c.Basis.Per != test.want || !grew(c.CPU, test.cpu) || !grew(c.Profiles[0].Total, test.cpu) ||
			(c.Elapsed != nil) != test.hasElapsed {
			t.Errorf("%s: %v, CPU %+v, elapsed %+v", name, c.Basis, c.CPU, c.Elapsed)
		}
	}
}

func TestTraceFigures(t *testing.T) {
	c := compared(t, job(t, recording.ByRun, 20, 200*ms), job(t, recording.ByRun, 20, 100*ms), "")
	for _, change := range []*Change{c.Elapsed, c.States[0].Time, c.States[1].Time, c.Tasks[0].P50, c.Tasks[0].P99} {
		if !grew(change, -0.5) || change.WithinNoise {
			t.Errorf("got %+v, want a clear -50%%", change)
		}
	}
	if math.Abs(c.States[0].Time.Old-2e9) > 1e3 || c.Allocated != nil || c.Findings != nil {
		t.Errorf("state %+v, allocated %v, findings %v", c.States[0].Time, c.Allocated, c.Findings)
	}
}

func TestPartOfATraceIsNoTotal(t *testing.T) {
	whole, cut := job(t, recording.ByRun, 20, 100*ms), job(t, recording.ByRun, 10, 100*ms)
	for _, in := range []*Input{whole, cut} {
		in.Manifest.Start, in.Manifest.End, in.Manifest.TraceFlushed = time.Unix(1, 0), time.Unix(3, 0), false
		in.Trace.Trace.Partial = true
	}
	if c := compared(t, whole, cut, ""); !grew(c.Elapsed, 0) || c.States != nil || len(c.LeftOut) != 1 {
		t.Errorf("elapsed %+v, states %v, left out %q", c.Elapsed, c.States, c.LeftOut)
	}
}

func TestNoise(t *testing.T) {
	c := compared(t,
		cpuProfile(0, map[string]int64{"main.few": 3, "main.many": 300, "main.slight": 100_000}),
		cpuProfile(0, map[string]int64{"main.few": 6, "main.many": 600, "main.slight": 105_000}), "")
	var got []any
	for _, f := range c.Profiles[0].Functions {
		got = append(got, f.Func, f.WithinNoise)
	}
	if want := []any{"main.many", false, "main.slight", true, "main.few", true}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	quick, slow := job(t, recording.ByRun, 3, 100*ms), job(t, recording.ByRun, 3, 200*ms)
	if c := compared(t, quick, slow, ""); !c.Tasks[0].P99.WithinNoise {
		t.Error("three tasks show a change in their p99")
	}
	starved := job(t, recording.ByRun, 20, 200*ms)
	starved.Digest.Caveats = []digest.Caveat{{ID: "short-of-cpu"}}
	starved.Manifest.CPUTime = 800 * ms // of the 2s that it held
	if c := compared(t, job(t, recording.ByRun, 20, 100*ms), starved, ""); !c.Elapsed.WithinNoise {
		t.Error("a busy machine passes for a slower program")
	}
}

func TestFindings(t *testing.T) {
	finding := func(id verdict.ID, culprit string, symptoms ...verdict.Finding) verdict.Finding {
		return verdict.Finding{ID: id, Places: verdict.Places{Culprit: stack.Place{Func: culprit}}, Symptoms: symptoms}
	}
	before, after := job(t, recording.ByRun, 1, ms), job(t, recording.ByRun, 1, ms)
	before.Findings = []verdict.Finding{finding("lock", "a"), finding("lock", "b"), finding("leak", "c"),
		finding("pause", "d")}
	if c := compared(t, before, after, ""); c.Findings != nil {
		t.Errorf("findings went where none were looked for: %v", c.Findings)
	}
	after.Findings = []verdict.Finding{finding("lock", "b"), finding("leak", "x"),
		finding("churn", "y", finding("pause", "d"))}
	was, is := before.Findings, after.Findings
	want := &Findings{Came: is[2:], Went: was[:1],
		Stayed: []Stayed{{was[1], is[0], false}, {was[2], is[1], true}, {was[3], is[2].Symptoms[0], false}}}
	if got := compared(t, before, after, "").Findings; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestPprofOpensTheDifference(t *testing.T) {
	c := compared(t, cpuProfile(10000*ms, map[string]int64{"main.a": 100, "main.b": 50}),
		cpuProfile(20000*ms, map[string]int64{"main.a": 600}), "")
	before, after, err := c.Difference(profile.CPU)
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	if err := profile.WriteDifference(&file, []profile.Scaled{before}, []profile.Scaled{after}, ""); err != nil {
		t.Fatal(err)
	}
	p, err := pprof.Parse(&file)
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]time.Duration{}
	for _, s := range p.Sample {
		got[s.Location[0].Line[0].Function.Name] += time.Duration(s.Value[0])
		if s.DiffBaseSample() {
			got["base"] += time.Duration(s.Value[0])
		}
	}
	want := map[string]time.Duration{"main.a": 200 * ms, "main.b": -50 * ms, "base": -150 * ms}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("per second, got %v, want %v", got, want)
	}
}

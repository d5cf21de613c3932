package result

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/lab/store"
	"github.com/goscope/goscope/internal/testenv"
)

func analyseCorpus(t *testing.T, name string) *Report {
	set, err := store.Read(name, bytes.NewReader(testenv.ReadFile(t, testenv.Corpus(t, "overhead/"+name)[0])))
	if err != nil {
		t.Fatal(err)
	}
	return Analyse(set)
}

// The figures are those that nsrip-dd/profiler-overhead-testing
// published: wall and CPU time under cpu, then under none.
func TestTheStudysTables(t *testing.T) {
	for name, want := range map[string][]string{
		"all.withgc.csv": {
			"cgo 1 20135840.79 20159975.6 20129998.77 20145644.9",
			"cgo 8 20153188.56 20167577.9 20133374.46 20146963.8",
			"http 1 58607.57 122200.8 57053.75 117743.5", "http 8 174741.15 242928.7 180817.85 222425.6",
			"json 1 3013827.08 4187814.6 2916262.13 3611406.0", "json 8 6594919.00 7575878.1 8367607.13 9817775.8",
		},
		"all.nogc.httplong.csv": {
			"cgo 1 20135629.72 20163329.7 20129095.96 20146260.6",
			"cgo 8 20158140.58 20172809.1 20133727.01 20145656.3",
			"http 1 55837.41 110073.4 55570.44 109756.7", "http 8 141479.97 257726.6 141561.53 258091.4",
			"json 1 3352887.16 3358657.7 3343721.64 3347449.1", "json 8 3698553.70 3679699.2 3694975.81 3675510.1",
		},
	} {
		var got []string
		for _, r := range analyseCorpus(t, name).Results {
			got = append(got, fmt.Sprintf("%s %d %.2f %.1f %.2f %.1f",
				r.Workload, r.Concurrency, r.Wall.Treated, r.CPU.Treated, r.Wall.Baseline, r.CPU.Baseline))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got\n%s", name, strings.Join(got, "\n"))
		}
	}
}

func TestTheStudysProfilesGrowWithTheRootOfTheirDuration(t *testing.T) {
	r := analyseCorpus(t, "sizes.csv")
	if s := r.Sweeps[1]; len(r.Results) != 0 || s.Workload != "json" || len(s.Points) != 7 ||
		math.Abs(s.Fit.Exponent-0.5) > 0.02 {
		t.Errorf("got %+v, %+v", s, s.Fit)
	}
}

// measured has a pair for each change, in percent, on a machine that gets a little slower.
func measured(method overhead.Method, changes ...float64) *store.Measurement {
	m := &store.Measurement{Plain: store.Series{Ending: store.Complete}}
	m.Job.Method, m.Job.Profilers.Name = method, "cpu"
	for i, change := range changes {
		run := overhead.Run{
			Ops: 100, Wall: time.Second + time.Duration(i)*time.Millisecond, GCCycles: 10, Collections: 3,
		}
		m.Plain.Baseline = append(m.Plain.Baseline, run)
		run.Wall = time.Duration(float64(run.Wall) * (1 + change/100))
		m.Plain.Treated = append(m.Plain.Treated, run)
	}
	return m
}

func analyse(measurements ...*store.Measurement) *Report {
	return Analyse(&store.Set{Measurements: measurements})
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		m    *store.Measurement
		want Verdict
	}{
		{measured(overhead.Slices, 5, 6, 5), Slower},
		{measured(overhead.Slices, -5, -6, -5), Faster},
		{measured(overhead.Slices, 5, -6, 2), NoDifference},
		{measured(overhead.Slices, 50, 50), TooFewRuns},
		{measured(overhead.LongRuns, 50, 50, 50), TooFewRuns},
		{measured(overhead.LongRuns, 50, 50, 50, 50), Slower},
		// Welch's test finds this one, and benchstat's does not.
		{measured(overhead.LongRuns, -1, 50, 50, 50, 50), NoDifference},
	} {
		r := analyse(c.m).Results[0]
		if r.Verdict != c.want || (r.Wall.Change == nil) != (c.want == TooFewRuns) ||
			len(r.Notes) > 0 && r.Notes[0] != Unconfirmed || r.P50 != nil {
			t.Errorf("got %+v with notes %v, want %s", r.Outcome, r.Notes, c.want)
		}
		if w := r.Wall; w.Change != nil && math.Abs(w.Treated/w.Baseline-1-w.Delta) > 1e-9 {
			t.Errorf("%+v is not the change in %+v", w.Change, w)
		}
	}
}

func TestVerdictsAllowForTheirNumber(t *testing.T) {
	marginal := measured(overhead.Slices, 1, 2, 3, 4)
	if r := analyse(marginal); r.Results[0].Verdict != Slower || r.Results[0].Wall.Low <= 0.001 ||
		r.Results[0].Wall.Low > 0.02 {
		t.Errorf("alone: %+v", r.Results[0].Wall.Change)
	}
	r := analyse(append(slices.Repeat([]*store.Measurement{measured(overhead.Slices, 1, -1, 0)}, 9), marginal)...)
	if last := r.Results[9]; last.Verdict != NoDifference || !slices.Equal(last.Notes, []Note{Unconfirmed}) {
		t.Errorf("among ten: %s, %v", last.Verdict, last.Notes)
	}
}

func TestAnEarlyStopWidensTheInterval(t *testing.T) {
	m := measured(overhead.Slices, 5, 5.1, 4.9, 5, 5.2, 5)
	plain := analyse(m).Results[0]
	m.Plain.Ending = store.Precise
	if early := analyse(m).Results[0]; !early.StoppedEarly || early.Wall.Low >= plain.Wall.Low ||
		early.Wall.High <= plain.Wall.High {
		t.Errorf("%+v after an early stop, and %+v without", early.Wall.Change, plain.Wall.Change)
	}
}

func TestNotes(t *testing.T) {
	for want, change := range map[Note]func(baseline, treated *overhead.Run){
		GCPacingUnmeasured: func(_, r *overhead.Run) { r.GCCycles = 8 },
		FewGCCycles:        func(b, r *overhead.Run) { b.GCCycles, r.GCCycles = 0.1, 0.4 },
		FewCollections:     func(_, r *overhead.Run) { r.Collections = 1 },
		MuchCollecting:     func(_, r *overhead.Run) { r.CollectTime = r.Wall / 2 },
	} {
		m := measured(overhead.Slices, 5, 6, 5)
		for i := range m.Plain.Treated {
			change(&m.Plain.Baseline[i], &m.Plain.Treated[i])
		}
		if got := analyse(m).Results[0].Notes; !slices.Equal(got, []Note{want}) {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestEveryJSONFieldIsDocumented(t *testing.T) {
	doc := string(testenv.ReadFile(t, testenv.Root("docs", "reference", "overhead.md")))
	var visit func(reflect.Type)
	visit = func(typ reflect.Type) {
		switch typ.Kind() {
		case reflect.Pointer, reflect.Slice:
			visit(typ.Elem())
		case reflect.Struct:
			for field := range typ.Fields() {
				name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				if name == "-" {
					continue
				}
				visit(field.Type)
				if !field.Anonymous && (name == "" || !strings.Contains(doc, "`"+name+"`")) {
					t.Errorf("%v.%s (%q) is not in docs/reference/overhead.md", typ, field.Name, name)
				}
			}
		}
	}
	visit(reflect.TypeFor[Report]())
}

func TestNotesOnWhatTheMethodCannotDo(t *testing.T) {
	m := measured(overhead.Slices, 1, 2, 3)
	m.Job.Workload.Package, m.Controlled = "shop", measured(overhead.Slices, 1, 2, 3).Plain
	for i, run := range m.Plain.Baseline {
		m.Plain.Baseline[i].User = run.Wall
	}
	has := func(n Note) bool {
		return slices.Contains(Analyse(&store.Set{Measurements: []*store.Measurement{m}}).Results[0].Notes, n)
	}
	if has(UnequalPacing) || has(MostlyWaiting) {
		t.Error("a busy benchmark with equal pacing has a note")
	}
	for i := range 3 {
		m.Controlled.Treated[i].GCCycles = 2*m.Controlled.Baseline[i].GCCycles + 1
		m.Plain.Baseline[i].User, m.Plain.Baseline[i].Sys = m.Plain.Baseline[i].Wall/3, 0
	}
	if !has(UnequalPacing) || !has(MostlyWaiting) {
		t.Error("a note is missing")
	}
}

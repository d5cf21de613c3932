package store

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/lab/plan"
	"github.com/goscope/goscope/internal/testenv"
)

// The fixture stays as it is: every later version must read it.
const fixture = "testdata/format1.jsonl"

func mustRead(t *testing.T, text string) *Set {
	t.Helper()
	set, err := Read("in", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestFormat1(t *testing.T) {
	set := mustRead(t, string(testenv.ReadFile(t, fixture)))
	first := set.Measurements[0]
	want := overhead.Run{
		GoVersion: "go1.26.0", GOMAXPROCS: 4, Ops: 1000, Wall: 405e6, User: 607.5e6,
		Sys: 202.5e6, P50: 405e3, P99: 1215e3, Allocs: 5000, AllocBytes: 64000,
		GCCycles: 30, GCPause: 600e3, OtherPause: 30e3, HeapGoal: 6e6, LiveHeap: 2e6,
		PeakRSS: 11e6, OffHeap: 200e3, Collections: 3, ProfileBytes: 3000, CollectTime: 3e6,
	}
	if first.Plain.Treated[0] != want || first.Controlled.Runs() != 3 || first.Plain.Spent != 3*time.Second ||
		first.Job.Profilers.CPUHz != 100 ||
		set.Machine.CPUs != 4 || set.Measurements[1].Perf.TreatedOps != 100 ||
		set.Measurements[4].Job.Sweep != plan.SweepDuration {
		t.Errorf("got %+v", first)
	}
}

func TestEveryFieldOfAJobIsSaved(t *testing.T) {
	var job plan.Job
	var fill func(reflect.Value)
	fill = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Struct:
			for _, field := range v.Fields() {
				fill(field)
			}
		case reflect.Bool:
			v.SetBool(true)
		default:
			v.Set(reflect.ValueOf('x').Convert(v.Type()))
		}
	}
	fill(reflect.ValueOf(&job).Elem())
	// Equal pacing belongs to a series.
	job.Method, job.Sweep, job.GC.EqualPacing = overhead.LongRuns, plan.SweepStacks, false
	// Only a comparison of revisions has these, and its jobs are not saved.
	job.Base, job.OneBudget = "", false
	if got, err := saveJob(job).job(), saveJob(job).check(); got != job || err != nil {
		t.Errorf("got %#v, %v", got, err)
	}
}

func TestACutJournalIsReadAndResumed(t *testing.T) {
	lines := strings.SplitAfter(string(testenv.ReadFile(t, fixture)), "\n")
	cut := lines[0] + lines[1] + lines[2][:40]
	if set := mustRead(t, cut); set.Measurements[0].Plain.Runs() != 1 ||
		!strings.Contains(set.Warnings[1], "line 3 was cut short") {
		t.Errorf("got %+v", set)
	}
	path := filepath.Join(t.TempDir(), "cut.jsonl")
	if err := os.WriteFile(path, []byte(cut), 0o600); err != nil {
		t.Fatal(err)
	}
	journal, err := Resume(path)
	if err != nil {
		t.Fatal(err)
	}
	defer journal.Close()
	run := overhead.Run{Ops: 1, Wall: 1}
	if err := journal.AddPair(0, false, overhead.Pair{Baseline: run, Treated: run}, 1); err != nil {
		t.Fatal(err)
	}
	if set := mustRead(t, string(testenv.ReadFile(t, path))); set.Measurements[0].Plain.Runs() != 2 ||
		!reflect.DeepEqual(set.Measurements, journal.Measurements) {
		t.Errorf("got %+v", set.Measurements[0])
	}
}

const study = "name,iters,ns,cpu-ns,profiles,profile-bytes,concurrency\n" +
	"json,1500,3000000,4000000,none,0,8\njson,1400,3000000,4100000,cpu;mem,900,8\n"

func TestTheStudysCSVAsSpreadsheetsSaveIt(t *testing.T) {
	want := mustRead(t, study)
	if m := want.Measurements[0]; m.Job.Profilers.Name != "cpu+mem" || m.Plain.Baseline[0].Ops != 1500 ||
		m.Plain.Treated[0].User != 4100000 {
		t.Fatalf("got %+v", m)
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().
		String(strings.ReplaceAll(study, ",", "\t"))
	for name, text := range map[string]string{
		"Windows":    "\ufeff" + strings.ReplaceAll(study, "\n", "\r\n"),
		"Macintosh":  strings.ReplaceAll(study, "\n", "\r"),
		"UTF-16":     wide,
		"title":      "My results,,\n\n" + study + ",,,,,,\n",
		"thousands":  strings.ReplaceAll(study, "3000000", `"3,000,000.00"`),
		"French":     strings.ReplaceAll(study, "3000000", "3\u202f000\u00a0000"),
		"joined":     strings.Replace(study, "8\n", "8\n"+study[:strings.Index(study, "\n")+1], 1),
		"padded":     strings.ReplaceAll(study, "\n", ",,\n"),
		"scientific": strings.ReplaceAll(study, "4100000", "4.1E+06"),
		"German": "sep=;\nName;Iters;NS;CPU-NS;Profiles;Profile-Bytes;Concurrency\n" +
			"json;1.500;3.000.000;4000000,00;none;0;8\njson;1.400;3,00E+06;4100000;\"cpu;mem\";900;8\n",
	} {
		got := mustRead(t, text)
		if !reflect.DeepEqual(got.Measurements, want.Measurements) ||
			(len(got.Warnings) > 0) != strings.Contains(text, "E+06") {
			t.Errorf("%s: got %+v, with warnings %q", name, got.Measurements[0], got.Warnings)
		}
	}
}

func TestRefusals(t *testing.T) {
	journal := string(testenv.ReadFile(t, fixture))
	for text, want := range map[string]string{
		"":                               "not saved results",
		`{"schema": 1, "results": []}`:   "not a journal",
		`{"format": 2, "jobs": "other"}`: "Upgrade goscope",
		"comparison,side,workload,ops,wall_ns,trace\n1,treated,json,1,1,yes\n": `in:2: trace is "yes"`,
		journal + journal:         "in:21: a second journal",
		journal + "{\"job\":9}\n": "in:21: there is no job 9",
		strings.Replace(journal, `"ops":1000`, `"ops":0`, 1): "in:2: a run must",
		strings.Replace(study, "1400", "n/a", 1):             `in:3: iters is "n/a"`,
		strings.Replace(study, "1400", "1,400", 1):           "in:3: the row has 8 cells",
		strings.Replace(study, "none", "cpu", 1):             "nothing to compare",
	} {
		if _, err := Read("in", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestOwnCSVReadsBack(t *testing.T) {
	for _, text := range []string{study, string(testenv.ReadFile(t, fixture))} {
		set := mustRead(t, text)
		set.Measurements[0].Job.Workload.Name = `=SUM(1,"2")`
		var out bytes.Buffer
		if err := WriteCSV(&out, []*Set{set}); err != nil || !strings.Contains(out.String(), `"'=SUM(1,""2"")"`) {
			t.Fatalf("%v:\n%s", err, &out)
		}
		for _, m := range set.Measurements {
			m.Perf, m.Plain.Spent, m.Controlled.Spent = nil, 0, 0 // not figures of a process
		}
		if got := mustRead(t, out.String()); !reflect.DeepEqual(got.Measurements, set.Measurements) {
			t.Errorf("got %#v,\nwant %#v", got.Measurements[0], set.Measurements[0])
		}
	}
}

func TestOwnCSVKeepsItsPairsWhenSorted(t *testing.T) {
	var out strings.Builder
	if err := WriteCSV(&out, []*Set{mustRead(t, string(testenv.ReadFile(t, fixture)))}); err != nil {
		t.Fatal(err)
	}
	lines := strings.SplitAfter(out.String(), "\n")
	slices.Reverse(lines[1:])
	if got, want := mustRead(t, strings.Join(lines, "")),
		mustRead(t, out.String()); !reflect.DeepEqual(got.Measurements, want.Measurements) {
		t.Errorf("got %+v,\nwant %+v", got.Measurements[0], want.Measurements[0])
	}
}

func TestAStrayBaselineRowIsReported(t *testing.T) {
	if got := mustRead(t, study+"jsno,1500,3000000,4000000,none,0,8\n").Warnings; len(got) != 1 ||
		!strings.Contains(got[0], "jsno ×8, none is left out") {
		t.Errorf("got %q", got)
	}
}

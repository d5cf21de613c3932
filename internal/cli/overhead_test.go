package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/lab/result"
	"github.com/goscope/goscope/internal/testenv"
)

var savedOverhead = testenv.Root("internal", "lab", "store", "testdata", "format1.jsonl")

func runOverhead(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	if got := Main(t.Context(), append([]string{"goscope", "overhead"}, args...), strings.NewReader(""), &out,
		&errs); got != status {
		t.Fatalf("%q: exit status %d, want %d\n%s%s", args, got, status, &out, &errs)
	}
	return out.String(), errs.String()
}

func overheadJSON(t *testing.T, args ...string) (r result.Report) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the lab needs Unix signals")
	}
	out, _ := runOverhead(t, 0, append(args, "-json")...)
	if err := json.Unmarshal([]byte(out), &r); err != nil || strings.Contains(out, ": null") {
		t.Fatalf("%v:\n%s", err, out)
	}
	return r
}

func TestOverheadUsage(t *testing.T) {
	t.Chdir(t.TempDir())
	for line, want := range map[string]string{
		"-workload jsno":                    "is not one of",
		"-profilers cpu,disk":               `"disk" is not one of`,
		"-concurrency 1,0":                  "not a number from 1",
		"-budget 0s":                        "above 0",
		"-cpu-rate 0":                       "at least 1",
		"-shard 3/2":                        "i/n",
		"-fail-above 0.05":                  "percentage such as 5%",
		"-ballast lots":                     "not a size",
		"-gc-off 900TB":                     "could exhaust",
		"-resume=":                          "-resume is empty",
		"-ballast 2MB -gc-off 1MB":          "larger than -ballast",
		"-sweep stacks -workload json":      "needs the service workload",
		"-workload chan -json-file a.json":  "needs the json workload",
		"./shop":                            "needs -bench",
		"-bench (":                          "missing closing",
		"-bench . -concurrency 8":           "its own concurrency",
		"-steps 1s":                         "needs -sweep",
		"-config a.yaml -workload json":     "does not go with -config",
		"-results a.csv -budget 1s":         "does not go with -results",
		"-results a.csv -csv ./a.csv":       "would overwrite",
		"-json -csv -":                      "only one format",
		"-html no/such/folder/results.html": "folder that exists",
	} {
		if _, stderr := runOverhead(t, exitUsage, strings.Fields(line)...); !strings.Contains(stderr, want) {
			t.Errorf("%s: got %q, want %q", line, stderr, want)
		}
	}
	if left, _ := os.ReadDir("."); len(left) > 0 {
		t.Errorf("wrong usage left %v behind", left)
	}
}

func TestOverheadManualShowsTheRealOutputAndEveryFlag(t *testing.T) {
	doc := string(testenv.ReadFile(t, testenv.Root("docs", "reference", "overhead.md")))
	out, _ := runOverhead(t, 0, "-results", savedOverhead)
	if table := strings.Split(out, "\n\n")[1]; !strings.Contains(doc, table) {
		t.Errorf("the manual lacks this table:\n%s", table)
	}
	for _, flag := range new(app).overheadCommand().Flags {
		if name := "`-" + flag.Names()[0]; !strings.Contains(doc, name+"`") && !strings.Contains(doc, name+" ") {
			t.Errorf("the manual lacks %s`", name)
		}
	}
}

func TestOverheadGate(t *testing.T) {
	// chan under trace is about +100%, and its interval begins near +95%.
	runOverhead(t, 0, "-results", savedOverhead, "-fail-above", "99%")
	out, stderr := runOverhead(t, 3, "-results", savedOverhead, "-fail-above", "5%")
	if !strings.Contains(out, "slower") || !strings.Contains(stderr, "chan ×1, trace: +99.9% [") {
		t.Errorf("got %s%s", out, stderr)
	}
}

func TestOverheadGateSaysWhatItCouldNotJudge(t *testing.T) {
	path := filepath.Join(t.TempDir(), "short.csv")
	const short = "name,iters,ns,cpu-ns,profiles,concurrency\njson,9,9,9,none,1\njson,1,9,9,cpu,1\n"
	if err := os.WriteFile(path, []byte(short), 0o600); err != nil {
		t.Fatal(err)
	}
	out, stderr := runOverhead(t, exitFailure, "-results", path, "-fail-above", "5%")
	if !strings.Contains(stderr, "1 comparison had too few runs") || !strings.Contains(out, "too few runs") {
		t.Errorf("got %s%s", out, stderr)
	}
}

func TestOverheadMeasuresSavesAndResumes(t *testing.T) {
	t.Chdir(t.TempDir())
	args := strings.Fields("-workload chan -profilers block,none,mutex -block-rate 500 -runs 3 -duration 30ms " +
		"-shard 1/2 -dsn postgres://me:hunter2@/shop")
	first := overheadJSON(t, append(args, "-csv", "runs.csv", "-html", "page.html")...)
	if r := first.Results; len(r) != 2 || r[0].Rates.BlockNanos != 500 || r[0].Runs != 3 || r[0].Wall.Change == nil ||
		r[0].GoVersion == "" || r[1].Profilers != "mutex" {
		t.Fatalf("got %+v", first)
	}
	saved := first.Sources[0].Path
	if newest, err := recording.Newest(); err == nil || filepath.Dir(saved) != recording.DefaultRoot {
		t.Errorf("saved in %s, and the newest recording is %q", saved, newest)
	}
	lines := strings.SplitAfter(string(testenv.ReadFile(t, saved)), "\n")
	if strings.Contains(strings.Join(lines, ""), "hunter2") {
		t.Error("the DSN was saved")
	}
	if both := overheadJSON(t, "-results", saved, "runs.csv").Results; len(both) != 4 ||
		*both[0].Wall.Change != *first.Results[0].Wall.Change || *both[2].Wall.Change != *both[0].Wall.Change {
		t.Errorf("read back as %+v", both)
	}

	begun := lines[0] + lines[1]
	if err := os.WriteFile("begun.jsonl", []byte(begun), 0o600); err != nil {
		t.Fatal(err)
	}
	runOverhead(t, exitFailure, append(args, "-o", "begun.jsonl")...)
	runOverhead(t, exitUsage, "-resume", "begun.jsonl", "-workload", "json")
	if r := overheadJSON(t, append(args, "-resume", "begun.jsonl")...).Results; len(r) != 2 || r[0].Runs != 3 ||
		!strings.HasPrefix(string(testenv.ReadFile(t, "begun.jsonl")), begun) {
		t.Errorf("resumed as %+v", r)
	}
}

func TestOverheadLeavesOutAMissingWorkloadUnlessNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("CGO_ENABLED", "0")
	// The last of the default comparisons is that of cgo.
	if r := overheadJSON(t, "-shard", "20/20"); len(r.Results) != 0 ||
		!strings.Contains(strings.Join(r.Warnings, "\n"), "cgo is left out") {
		t.Errorf("got %+v", r)
	}
	if _, stderr := runOverhead(t, exitFailure, "-workload", "cgo"); !strings.Contains(stderr, "C compiler") {
		t.Error(stderr)
	}
}

func TestOverheadWarnsOfAForgottenDSN(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the lab needs Unix signals")
	}
	t.Chdir(t.TempDir())
	t.Setenv("PATH", "") // without a go command, the comparison fails before it connects
	if _, stderr := runOverhead(t, exitFailure,
		strings.Fields("-workload sql -profilers cpu -dsn postgres:///shop -o run.jsonl")...); !strings.Contains(stderr,
		"-resume run.jsonl -dsn URL") {
		t.Error(stderr)
	}
	const warning = "resumed without -dsn"
	if _, stderr := runOverhead(t, exitFailure, "-resume", "run.jsonl", "-dsn",
		"postgres:///shop"); strings.Contains(stderr, warning) {
		t.Error(stderr)
	}
	if _, stderr := runOverhead(t, exitFailure, "-resume", "run.jsonl"); !strings.Contains(stderr, warning) {
		t.Error(stderr)
	}
}

func TestOverheadGateSaysThatItJudgedNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "empty.jsonl")
	if err := os.WriteFile(path, []byte(`{"format":1,"jobs":[]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	_, stderr := runOverhead(t, exitFailure, "-results", path, "-fail-above", "5%")
	if !strings.Contains(stderr, "there is no comparison") {
		t.Error(stderr)
	}
}

func TestOverheadGateDoesNotPassOnMissingData(t *testing.T) {
	path := filepath.Join(t.TempDir(), "begun.jsonl")
	header, _, _ := strings.Cut(string(testenv.ReadFile(t, savedOverhead)), "\n")
	if err := os.WriteFile(path, []byte(header+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, stderr := runOverhead(t, exitFailure, "-results", path, "-fail-above", "5%")
	if !strings.Contains(stderr, "failed or did not finish") {
		t.Error(stderr)
	}
}

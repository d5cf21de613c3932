//go:build unix

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis/annotation"
	"github.com/goscope/goscope/internal/compare"
	"github.com/goscope/goscope/internal/gate"
	"github.com/goscope/goscope/internal/testenv"
	"github.com/goscope/goscope/internal/verdict"
)

func suite(t *testing.T) place {
	p := place{t.TempDir(), plainGit}
	check(t, os.CopyFS(p.dir, os.DirFS("testdata/suite")))
	return p
}

func (p place) replace(t *testing.T, name string, oldAndNew ...string) {
	p.write(t, name, strings.NewReplacer(oldAndNew...).Replace(string(testenv.ReadFile(t, filepath.Join(p.dir, name)))))
}

// goscope returns both streams, and fails the test on another status.
func (p place) goscope(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var errors strings.Builder
	cmd := p.command("goscope", args...)
	cmd.Stderr = &errors
	out, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != status {
		t.Fatalf("goscope %q: %v, want status %d\n%s%s", args, err, status, out, &errors)
	}
	return string(out), errors.String()
}

func (p place) report(t *testing.T, input string) (verdict.Verdict, map[string]annotation.Annotation) {
	var printed struct {
		verdict.Verdict
		Tasks []annotation.Annotation
	}
	check(t, json.Unmarshal([]byte(p.run(t, "goscope", "report", "-json", "-no-compiler", input)), &printed))
	tasks := map[string]annotation.Annotation{}
	for _, task := range printed.Tasks {
		tasks[task.Name] = task
	}
	return printed.Verdict, tasks
}

var printedTime = regexp.MustCompile(`--- PASS: (\S+) \((\S+)\)`)

func TestEachTestIsATask(t *testing.T) {
	t.Parallel()
	for _, toolchain := range testenv.Toolchains() {
		p := suite(t).with("GOTOOLCHAIN=" + toolchain)
		out, report := p.goscope(t, 0, "test", "-o", "all", "./replicas", "./watch", "-v", "-parallel=1")
		const summary = `(?s)All packages  14 tests in 2 packages.*/replicas .*TestReplicas/far.*goroutine-leak`
		if !regexp.MustCompile(summary).MatchString(report) {
			t.Errorf("%s: the summary is missing:\n%s", toolchain, report)
		}

		r, tasks := p.report(t, "all/example.com_suite_replicas")
		printed := printedTime.FindAllStringSubmatch(out, 9)
		for _, match := range printed {
			want, err := time.ParseDuration(match[2])
			check(t, err)
			// On a busy machine, the two clocks may be read some time apart. A turn takes over a second.
			task := tasks[match[1]]
			if task.Kind != "test" || task.Count != 1 || (task.Total-want).Abs() > time.Second/10 {
				t.Errorf("%s: go test has %s for %s, and goscope %+v", toolchain, want, match[1], task)
			}
		}
		far, first := tasks["TestReplicas/far"], tasks["TestFirstInParallel"]
		if len(printed) != 9 || len(tasks) != 10 || far.Critical != far.Total || far.Spent["sleep"] < far.Total/2 ||
			tasks["TestReplicas"].Critical > far.Total/2 || !first.Parallel || far.Parallel ||
			first.Handler.Func != "example.com/suite/replicas.TestFirstInParallel" ||
			first.States.Total != first.Total {
			t.Errorf("%s: the tasks are %+v", toolchain, tasks)
		}
		a := r.Answer
		if a.Subject != verdict.OfTests || !strings.HasSuffix(a.Parts[0].Culprit.Func, ".awaitReplica") ||
			a.Serial.AtOnce != 1 || a.Serial.Saving != 0 || a.Serial.Most < 700*time.Millisecond {
			t.Errorf("%s: the answer is %+v, with %+v", toolchain, a, a.Serial)
		}

		r, _ = p.report(t, "all/example.com_suite_watch")
		if len(r.Findings) == 0 || r.Findings[0].ID != verdict.GoroutineLeak || r.Findings[0].Task != "TestWatch/many" {
			t.Errorf("%s: the findings are %+v", toolchain, r.Findings)
		}
	}
}

func TestATestThatTimesOutIsNamed(t *testing.T) {
	t.Parallel()
	p := suite(t)
	for name, body := range map[string]string{
		"blocks": "<-make(chan int)", "polls": "for { time.Sleep(time.Millisecond) }", "spins": "for {}",
	} {
		p.write(t, name+"/hang_test.go", `package hang
import ("testing"; "time")
func TestHang(t *testing.T) { t.Run("inner", func(*testing.T) { _ = time.Now; `+body+` }) }`)
		_, report := p.goscope(t, 1, "test", "-o", name+"/rec", "./"+name, "-timeout=1s")
		r, _ := p.report(t, name+"/rec")
		if len(r.Findings) == 0 || r.Findings[0].ID != verdict.HungTest || r.Findings[0].Task != "TestHang/inner" ||
			!strings.Contains(report, "ended early, by a panic") {
			t.Errorf("for a test that %s:\n%s", name, report)
		}
	}
}

func TestABenchmarksSubjectIsItsTimedLoop(t *testing.T) {
	t.Parallel()
	for _, toolchain := range testenv.Toolchains() {
		p := suite(t).with("GOTOOLCHAIN=" + toolchain)
		p.goscope(t, 0, "test", "-o", "loops", "./cart", "-bench=.", "-benchtime=200ms", "-count=2")
		r, tasks := p.report(t, "loops")
		var timed time.Duration
		for _, name := range []string{"BenchmarkCheckout", "BenchmarkTax/reset", "BenchmarkTax/stopped"} {
			timed += tasks[name].Total
			if task := tasks[name]; !task.IsBenchmark || task.Count != 2 || task.Spent["sleep"] != 0 {
				t.Errorf("%s: %s is %+v", toolchain, name, task)
			}
		}
		if a := r.Answer; a.Subject != verdict.OfBenchmark || a.Time != timed {
			t.Errorf("%s: the loops took %v, and the answer is %+v", toolchain, timed, a)
		}
	}
}

func TestDiffGoesByOperations(t *testing.T) {
	t.Parallel()
	p := suite(t)
	record := func(dir, iterations string) {
		p.goscope(t, 0, "test", "-o", dir, "./cart", "-bench=Checkout", "-benchtime="+iterations)
	}
	record("old", "1000x")
	p.replace(t, "cart/cart.go", "catalogSize = 1 << 20", "catalogSize = 1 << 24")
	record("more", "5000x")
	p.replace(t, "cart/cart.go", "receiptSize = 1024", "receiptSize = 2048")
	record("larger", "1000x")

	out, _ := p.goscope(t, 0, "diff", "-json", "-fail-above", "alloc=5", "old", "more")
	d := gate.Diff{Diff: &compare.Diff{Comparison: new(compare.Comparison)}}
	check(t, json.Unmarshal([]byte(out), &d))
	if d.Basis.Per != compare.PerOperation || d.Benchmarks[0].Allocs.New != 1 ||
		d.Gates[0].Benchmark != "BenchmarkCheckout" {
		t.Errorf("got %s", out)
	}
	p.goscope(t, 3, "diff", "-fail-above", "alloc=50", "old", "larger")
	p.goscope(t, 1, "diff", "-fail-above", "alloc=50", "-per", "total", "old", "more")

	p.goscope(t, 0, "export", "-format", "zip", "-anonymize", "-o", "old.zip", "old")
	if r, _ := p.report(t, "old.zip"); r.Answer.Subject != verdict.OfBenchmark {
		t.Errorf("anonymized, the answer is %+v", r.Answer)
	}
}

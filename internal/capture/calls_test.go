//go:build linux || darwin

package capture_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	pprof "github.com/google/pprof/profile"

	"github.com/goscope/goscope/internal/format/calls"
	"github.com/goscope/goscope/internal/testenv"
)

func inCalls(s setting) setting {
	s.dir = "testdata/calls"
	return s
}

type callReport struct {
	calls.Summary
	Caveats []struct{ ID string }
	Groups  []struct {
		Name    string
		Blocked map[string]time.Duration `json:"block_ns"`
	}
}

func (s *invocation) calls() (r callReport) {
	s.t.Helper()
	check(s.t, json.Unmarshal([]byte(setting{}.startExactly(s.t, "report", "-json", s.dir).wait(0).stdout), &r))
	return r
}

func (r callReport) of(name string) calls.Timed {
	for _, f := range r.Calls {
		if f.Func == name {
			return f
		}
	}
	return calls.Timed{}
}

func (r callReport) counts() map[string]int64 {
	counts := map[string]int64{}
	for _, f := range r.Calls {
		counts[f.Func] += f.Count
	}
	return counts
}

func (r callReport) hasCaveat(id string) bool {
	return slices.Contains(r.Caveats, struct{ ID string }{id})
}

func countsAre(t *testing.T, r callReport, want map[string]int64) {
	t.Helper()
	if got := r.counts(); !maps.Equal(got, want) {
		t.Errorf("the counts are\n%v, want\n%v", got, want)
	}
}

func TestCallsAreCountedAndChangeNothing(t *testing.T) {
	eachRelease(t, func(t *testing.T, s setting) {
		s = inCalls(s)
		plain := s.start(t, "run", ".", "language").wait(0)
		run := s.start(t, "run", "-calls", "./...", ".", "language").wait(0)
		equal(t, "the output", run.stdout, plain.stdout)
		run.whole()
		contains(t, run.stderr, "Calls", "main.deep")

		r := run.calls()
		countsAre(t, r, map[string]int64{
			"main.main": 1, "main.init.0": 1, "main.init.func1": 1, "main.announce": 1,
			"main.language": 1, "main.language.func1": 8, "main.caller": 1, "main.recovers": 1,
			"main.recovers.func1": 1, "main.panics": 1, "main.exits": 1, "main.generated": 1,
			"main.numbers": 1, "main.tiny": 800_000, "main.fib": 21_891, "main.deep": 100_000,
			"example.com/calls/store.Largest[...]": 2, "example.com/calls/store.(*Box[...]).Put": 2,
		})
		for _, f := range r.Calls {
			equal(t, f.Func+"'s incomplete calls", f.Incomplete, 0)
		}
		if tiny := r.of("main.tiny"); tiny.P50 >= r.Probe {
			t.Errorf("an empty function takes %v, so the probes' %v were not taken out", tiny.P50, r.Probe)
		}
		equal(t, "main.tiny's file", filepath.Base(r.of("main.tiny").File), "main.go")
	})
}

func atLeast(t *testing.T, what string, got, least time.Duration) {
	t.Helper()
	if got < least-least/50 { // a percentile's error
		t.Errorf("%s is %v, want %v or more", what, got, least)
	}
}

func TestCallTimes(t *testing.T) {
	const ms = time.Millisecond
	run := inCalls(setting{}).start(t, "run", "-calls", "./...", ".", "times").wait(0)
	r := run.calls()
	request, spins, sleeps, inSyscall := r.of("main.request"), r.of("main.spins"), r.of("main.sleeps"),
		r.of("main.inSyscall")

	atLeast(t, "the sleeps' total", sleeps.Total, 350*ms)
	atLeast(t, "the median sleep", sleeps.P50, 5*ms)
	atLeast(t, "the slowest sleep", sleeps.Max, 300*ms)
	equal(t, "the p99 of 11 sleeps", sleeps.P99, sleeps.Max)
	equal(t, "the slowest sleep's goroutine", sleeps.Slowest[0].Goroutine, 1)
	atLeast(t, "the slowest sleep's start", sleeps.Slowest[0].Start, 7*10*ms)
	atLeast(t, "the spins' total", spins.Total, 20*ms)
	equal(t, "the spins' time in system calls", spins.Syscall, 0)
	atLeast(t, "the time in system calls", inSyscall.Syscall, 15*ms)
	atLeast(t, "the wait for an iterator", r.of("main.pulls").Blocked, 19*ms)
	rest := request.Total - request.Self - spins.Total - sleeps.Total - r.of("main.inSyscall").Total
	if rest.Abs() > time.Microsecond {
		t.Errorf("%v of the requests' time is neither their own nor their callees'", rest)
	}
	if f := r.of("main.recursive"); f.Total < 40*ms || (f.Total-f.Max).Abs() > time.Microsecond {
		t.Errorf("a recursion whose outermost call took %v has the total %v", f.Max, f.Total)
	}

	var blockedInTrace time.Duration
	for _, group := range r.Groups {
		if group.Name == "main.main" || group.Name == "runtime.main" {
			for _, d := range group.Blocked {
				blockedInTrace += d
			}
		}
	}
	if blocked := r.of("main.main").Blocked; (blocked - blockedInTrace).Abs() > blocked/10 {
		t.Errorf("main was blocked for %v by its calls, and %v by the trace", blocked, blockedInTrace)
	}

	out := filepath.Join(t.TempDir(), "calls.pprof")
	setting{}.startExactly(t, "profile", "-type", "calls", "-o", out, run.dir).wait(0)
	data, err := os.ReadFile(out)
	check(t, err)
	profile, err := pprof.ParseData(data)
	check(t, err)
	paths := map[string]int64{}
	for _, sample := range profile.Sample {
		var path []string
		for _, location := range sample.Location {
			path = append(path, strings.TrimPrefix(location.Line[0].Function.Name, "main."))
		}
		paths[strings.Join(path, " ")] += sample.Value[0]
	}
	equal(t, "the sleeps of requests", paths["sleeps request times main"], 11)
	equal(t, "the folded recursion", paths["recursive times main"], 4)
}

func TestFullCallTreeKeepsTheCounts(t *testing.T) {
	r := inCalls(setting{}).start(t, "run", "-calls", "./...", ".", "paths").wait(0).calls()
	const paths = 9 + 9*8 + 9*8*7 + 9*8*7*6 + 9*8*7*6*5 + 9*8*7*6*5*4 + 9*8*7*6*5*4*3
	equal(t, "the calls of paths", r.of("main.paths").Count, paths+1)
	equal(t, "the calls of a step", r.of("main.step3").Count, paths/9)
	equal(t, "the caveat", r.hasCaveat("call-tree-full"), true)
}

func TestCallsThatNeverReturn(t *testing.T) {
	run := inCalls(setting{}).start(t, "run", "-calls", "./...", ".", "stuck")
	run.awaitReady()
	run.signal(syscall.SIGTERM, false)
	r := run.wait(128 + int(syscall.SIGTERM)).calls()
	forever := r.of("main.waitsForever")
	equal(t, "the incomplete calls", forever.Incomplete, 1)
	equal(t, "percentiles without a finished call", forever.Spread, nil)
	atLeast(t, "main's time", r.of("main.stuck").Total, 50*time.Millisecond)
	equal(t, "the caveat", r.hasCaveat("calls-cut"), false)
}

func TestCallsOfAKilledProgram(t *testing.T) {
	run := inCalls(setting{}).start(t, "run", "-calls", "./...", ".", "stuck")
	pid := run.awaitReady()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if sums, _ := os.ReadFile(filepath.Join(run.dir, "calls.json")); strings.Contains(string(sums), "main.tiny") {
			break
		}
	}
	check(t, syscall.Kill(pid, syscall.SIGKILL))
	r := run.wait(128 + int(syscall.SIGKILL)).calls()
	equal(t, "the calls of main.tiny", r.of("main.tiny").Count, 1)
	equal(t, "the caveat", r.hasCaveat("calls-cut"), true)
}

// The builds follow one another, so each also shows that the build cache keeps the choices apart.
func TestChoiceOfCalls(t *testing.T) {
	const largest, put = "example.com/calls/store.Largest[...]", "example.com/calls/store.(*Box[...]).Put"
	for _, tc := range []struct {
		flags []string
		want  map[string]int64
	}{
		{[]string{"-calls", "example.com/calls/store"}, map[string]int64{largest: 2, put: 2}},
		{[]string{"-calls", "main, ./store", "-calls-func", `fib|Put$`}, map[string]int64{"main.fib": 21_891, put: 2}},
		{[]string{"-calls", "./store/...", "-gcflags=-N -l"}, map[string]int64{largest: 2, put: 2}},
		{[]string{"-calls", "./store", "-cover"}, map[string]int64{largest: 2, put: 2}},
		{[]string{"-calls", "main", "-calls-func", "nothing"}, map[string]int64{}},
		{nil, map[string]int64{}},
	} {
		t.Run(strings.Join(tc.flags, " "), func(t *testing.T) {
			r := inCalls(setting{}).start(t, "run", append(tc.flags, ".", "language")...).wait(0).calls()
			countsAre(t, r, tc.want)
			equal(t, "the caveat", r.hasCaveat("no-calls"), tc.flags != nil && len(tc.want) == 0)
		})
	}
}

func TestCallsInFilesAsPeopleSaveThem(t *testing.T) {
	source := "\uFEFFpackage main\r\n\r\nfunc f() {}\r\n\r\nfunc main() { f(); f() }"
	r := setting{dir: writeTree(t, map[string]string{"a b.go": source})}.start(t, "run", "-calls", "main",
		"a b.go").wait(0).calls()
	countsAre(t, r, map[string]int64{"main.main": 1, "main.f": 2})
	equal(t, "the line", r.of("main.f").Line, 3)
}

func TestCallsInAVendorFolder(t *testing.T) {
	dir := writeTree(t, map[string]string{
		"go.mod":                           "module app\ngo 1.26\nrequire example.com/dep.v2 v0.1.0\n",
		"main.go":                          "package main\nimport dep \"example.com/dep.v2\"\nfunc main() { dep.F() }",
		"vendor/modules.txt":               "# example.com/dep.v2 v0.1.0\n## explicit; go 1.12\nexample.com/dep.v2\n",
		"vendor/example.com/dep.v2/dep.go": "package dep\nfunc F() { g() }\nfunc g() {}",
	})
	r := setting{dir: dir}.start(t, "run", "-calls", "./vendor/...", "-calls-func", `dep%2ev2\.F`, ".").wait(0).calls()
	countsAre(t, r, map[string]int64{"example.com/dep%2ev2.F": 1})
}

func TestCallsThroughC(t *testing.T) {
	run := inCalls(withCgo(t)).start(t, "run", "-calls", "main", "./withc").wait(0)
	equal(t, "the output", run.stdout, "2 4 6\n")
	countsAre(t, run.calls(), map[string]int64{"main.main": 1, "main.twice": 3, "main.back": 3})
}

func TestCallsInTests(t *testing.T) {
	countsAre(t, inCalls(setting{}).start(t, "test", "-calls", "./store", "./store").wait(0).calls(),
		map[string]int64{"example.com/calls/store.Largest[...]": 5, "example.com/calls/store_test.TestLargest": 1})
}

func TestStandardPackagesPassTheirTestsInstrumented(t *testing.T) {
	testenv.Full(t, "slow")
	packages := []string{"container/heap", "iter", "text/scanner", "text/tabwriter", "log"}
	run := setting{}.start(t, "test", slices.Concat([]string{"-calls", strings.Join(packages, ",")}, packages,
		[]string{"-short", "-vet=off"})...).wait(0)
	root := run.dir
	for _, pkg := range packages {
		contains(t, run.stdout, fmt.Sprintf("ok  \t%s\t", pkg))
		run.dir = filepath.Join(root, strings.ReplaceAll(pkg, "/", "_"))
		if !slices.ContainsFunc(run.calls().Calls, func(f calls.Timed) bool {
			return strings.HasPrefix(f.Func, pkg+".") && !strings.HasSuffix(f.File, "_test.go")
		}) {
			t.Errorf("no call in %s was recorded", pkg)
		}
	}
}

func TestWrongChoiceOfCalls(t *testing.T) {
	for _, tc := range []struct {
		flags []string
		want  string
	}{
		{[]string{"-calls", "net/http"}, `"net/http" matches no package in the program`},
		{[]string{"-calls", "runtime"}, "is part of Go's runtime"},
		{[]string{"-calls-func", "fib"}, "-calls must name the packages"},
		{[]string{"-calls", "main", "-calls-func", "("}, "-calls-func:"},
		{[]string{"-calls", "main", "-calls-min", "-1s"}, "cannot be negative"},
	} {
		contains(t, inCalls(setting{}).start(t, "run", append(tc.flags, ".", "language")...).wait(125).stderr, tc.want)
	}
}

//go:build linux || darwin

package capture_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/goscope/goscope/internal/testenv"
)

func TestProgramSeesWhatItWouldWithoutGoscope(t *testing.T) {
	var s setting
	plain := filepath.Join(t.TempDir(), "subject")
	check(t, s.command(t, "go", "build", "-o", plain, ".").Run())
	args := []string{"describe", "-o", "x", "", "two words", "--", "-help", "a.go"}
	want, err := s.command(t, plain, args...).Output()
	check(t, err)

	run := s.start(t, "run", append([]string{"."}, args...)...).wait(0)
	gotLines, wantLines := strings.Split(run.stdout, "\n"), strings.Split(string(want), "\n")
	equal(t, "the number of lines", len(gotLines), len(wantLines))
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			// One of the lines is the environment, which does not belong in a log.
			t.Errorf("line %d of the program's description of itself differs", i+1)
		}
	}
}

func TestStandardStreamsAreTheProgramsOwn(t *testing.T) {
	const input = "two\nlines \x00\xff"
	run := setting{stdin: strings.NewReader(input)}.start(t, "run", ".", "cat").wait(0)
	equal(t, "standard output", run.stdout, input)
	equal(t, "standard error", run.beforeReport(), "copied")
}

func TestChildrenDoNotRecord(t *testing.T) {
	_, facts := setting{}.start(t, "run", ".", "parent").wait(0).whole()
	equal(t, "the marks", strings.Join(facts.marks, " "), "init last")
}

func TestProgramsOwnProfilers(t *testing.T) {
	eachRelease(t, testOwnProfilers)
	t.Run("race", func(t *testing.T) {
		testenv.Full(t, "slow")
		s := withCgo(t)
		s.env = append(s.env, "GOFLAGS=-buildvcs=false -race", "GORACE=atexit_sleep_ms=0")
		testOwnProfilers(t, s)
	})
}

func testOwnProfilers(t *testing.T, s setting) {
	own := t.TempDir()
	run := s.start(t, "run", ".", "own-profilers", own).wait(0)
	equal(t, "standard error", run.beforeReport(), "")
	_, facts := run.whole("before", "first", "second", "last")
	for _, function := range []string{"main.burnBefore", "main.burnDuring", "main.burnAfter"} {
		equal(t, "a sample of "+function, facts.sampled[function], true)
	}
	for _, mark := range []string{"first", "second"} {
		marks := validTrace(t, filepath.Join(own, mark+".trace")).marks
		equal(t, "the marks of the program's trace", strings.Join(marks, " "), mark)
	}
	functions := profiledFunctions(t, filepath.Join(own, "cpu.pprof"))
	if !slices.Contains(functions, "main.burnDuring") || slices.Contains(functions, "main.burnBefore") {
		t.Errorf("the program's own profile has %q", functions)
	}

	s.start(t, "run", ".", "churn", own).wait(0).whole("0", "49", "last")
	for i := range 50 {
		mark := strconv.Itoa(i)
		equal(t, "the marks of the program's trace", strings.Join(validTrace(t, filepath.Join(own, mark)).marks, " "),
			mark)
	}

	snapshot := filepath.Join(own, "flight.trace")
	run = s.start(t, "run", ".", "flight-recorder", snapshot).wait(0)
	equal(t, "standard error", run.beforeReport(), "")
	run.whole("flight", "last")
	validTrace(t, snapshot, "flight")
}

func profiledFunctions(t *testing.T, path string) (names []string) {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	p, err := profile.ParseData(data)
	check(t, err)
	for _, function := range p.Function {
		names = append(names, function.Name)
	}
	return names
}

func TestLeakChecksPass(t *testing.T) {
	testenv.Full(t, "the module goleak")
	eachRelease(t, func(t *testing.T, s setting) {
		s.dir = "testdata/leakcheck"
		run := s.start(t, "test", "-v", "-vet=off").wait(0)
		contains(t, run.stdout, "--- PASS: TestNoLeak", "--- PASS: TestLeakIsStillFound")
		run.whole()
	})
}

func TestReportShowsTheProgramAndNotTheRecorder(t *testing.T) {
	run := setting{dir: testenv.Root()}.start(t, "run", "./examples/hotlock").wait(0)
	contains(t, run.stderr, "main.seal", "main.main.func1", "of the runtime's")
	_, groups, _ := strings.Cut(run.stderr, "\nGoroutines") // a CPU sample may fall anywhere
	if strings.Contains(groups, "runtime.") || strings.Contains(run.stderr, "warning") {
		t.Errorf("the report is:\n%s", run.stderr)
	}
}

//go:build linux || darwin

package capture_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/stack"
	"github.com/goscope/goscope/internal/testenv"
)

func TestSeveralPackages(t *testing.T) {
	run := setting{}.start(t, "test", "./passing", "./failing", "./untested").wait(1)
	contains(t, run.stdout, "ok  \texample.com/subject/passing", "as planned", "FAIL\texample.com/subject/failing",
		"[no test files]")
	equal(t, "the folder", names(t, run.dir), "example.com_subject_failing example.com_subject_passing")
	m, _ := wholeRecording(t, filepath.Join(run.dir, "example.com_subject_passing"), "test")
	equal(t, "service", m.Service, "example.com/subject/passing")
	wantModules(t, m, stack.Modules{Own: []string{"example.com/subject"}})
	m, _ = wholeRecording(t, filepath.Join(run.dir, "example.com_subject_failing"))
	equal(t, "exit", m.Exit, recording.Exit{Reason: recording.ExitNormal, Status: 1})
}

func TestPackageWithoutTests(t *testing.T) {
	run := setting{}.start(t, "test", "./untested").wait(0)
	contains(t, run.stdout, "[no test files]")
	equal(t, "standard error", run.stderr, "goscope: nothing ran, so there is no recording\n")
}

func TestGoTestFlags(t *testing.T) {
	for _, tc := range []struct {
		args   []string
		marks  string
		stdout string
	}{
		{[]string{"./passing"}, "test", "ok"},
		{[]string{"./passing"}, "test", "ok"}, // not from the cache
		{[]string{"./passing", "-count", "2", "-greeting", "hello", "-v"}, "hello hello", "--- PASS"},
		{[]string{"-run", "Mark", "-json", "./passing", "-args", "-greeting=hi"}, "hi", `"Action":"pass"`},
		{[]string{"./passing", "-run=^$", "-bench", ".", "-benchtime=2x"}, "benchmark benchmark", "ns/op"},
	} {
		run := setting{}.start(t, "test", tc.args...).wait(0)
		_, facts := run.whole()
		equal(t, fmt.Sprint("the marks of ", tc.args), strings.Join(facts.marks, " "), tc.marks)
		contains(t, run.stdout, tc.stdout)
	}
}

func TestGoTestsOwnProfiles(t *testing.T) {
	eachRelease(t, func(t *testing.T, s setting) {
		own := t.TempDir()
		run := s.start(t, "test", "./passing", "-v", "-vet=off", "-o", filepath.Join(own, "kept.test"),
			"-outputdir", own, "-trace", "own.trace", "-cpuprofile", "own.pprof").wait(0)
		equal(t, "standard error", run.beforeReport(), "")
		equal(t, "a complaint in the tests' output", strings.Contains(run.stdout, "runtime:") ||
			strings.Contains(run.stdout, "testing:"), false)
		run.whole("test")
		validTrace(t, filepath.Join(own, "own.trace"), "test")
		profiledFunctions(t, filepath.Join(own, "own.pprof"))
	})
}

func TestExitInsideSynctestBubble(t *testing.T) {
	m, _ := setting{}.start(t, "test", "./passing", "-greeting=bubble").wait(1).whole()
	equal(t, "the status", m.Exit.Status, 4)
}

func TestSignalledTests(t *testing.T) {
	testenv.Full(t, "slow")
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		for _, toGroup := range []bool{false, true} {
			run := setting{}.start(t, "test", "./waiting", "-v")
			run.awaitReady()
			run.signal(sig, toGroup)
			m, _ := run.wait(128 + int(sig)).whole()
			equal(t, "the status", m.Exit.Status, 128+int(sig))
			if !toGroup {
				contains(t, run.stdout, "signal: "+sig.String())
			}
		}
	}
}

func TestDurationEndsTests(t *testing.T) {
	run := setting{}.start(t, "test", "-duration", "300ms", "./waiting").wait(0)
	run.whole()
	contains(t, run.stderr, "-duration ended the tests")
}

func TestTimedOutTests(t *testing.T) {
	run := setting{}.start(t, "test", "./waiting", "-timeout", "300ms").wait(1)
	m, _ := run.whole()
	equal(t, "the reason", m.Exit.Reason, recording.ExitPanic)
}

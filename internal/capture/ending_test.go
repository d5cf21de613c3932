//go:build linux || darwin

package capture_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/goscope/goscope/internal/format/recording"
)

func TestEveryEndingLeavesAWholeTrace(t *testing.T) {
	eachRelease(t, func(t *testing.T, s setting) {
		for _, tc := range []struct {
			scene  string
			exit   recording.Exit
			stderr []string
		}{
			{"return", recording.Exit{Reason: "exit"}, nil},
			{"crowded", recording.Exit{Reason: "exit"}, nil},
			{"exit", recording.Exit{Reason: "exit", Status: 7}, nil},
			{"syscall-exit", recording.Exit{Reason: "exit", Status: 8}, nil},
			{"exit-while-tracing", recording.Exit{Reason: "exit"}, nil},
			{"log-fatal", recording.Exit{Reason: "exit", Status: 1}, []string{"no good"}},
			{"panic", recording.Exit{Reason: "panic", Status: 2}, []string{"panic: no good", "endings.go:"}},
			{"panic-elsewhere", recording.Exit{Reason: "panic", Status: 2}, []string{"panic: no good"}},
			{"signal-then-return", recording.Exit{Reason: "signal", Status: 143, Signal: "SIGTERM"}, nil},
			{"broken-pipe", recording.Exit{Reason: "signal", Status: 141, Signal: "SIGPIPE"}, nil},
			{"deadlock", recording.Exit{Reason: "deadlock", Status: 2},
				[]string{"fatal error: all goroutines are asleep - deadlock!", "goroutine 1 [chan receive]",
					"main.lockAgain"}},
			{"goexit", recording.Exit{Reason: "deadlock", Status: 2}, []string{"main called runtime.Goexit"}},
		} {
			t.Run(tc.scene, func(t *testing.T) {
				run := s.start(t, "run", ".", tc.scene).wait(tc.exit.Status)
				m, _ := run.whole("init", "last")
				equal(t, "exit", m.Exit, tc.exit)
				stderr := run.beforeReport()
				contains(t, stderr, tc.stderr...)
				if tc.stderr == nil && stderr != "" || strings.Contains(stderr, "runtime.goscope") {
					t.Errorf("the recorder shows on standard error:\n%s", stderr)
				}
			})
		}
	})
}

func TestManifestAndSamples(t *testing.T) {
	eachRelease(t, func(t *testing.T, s setting) {
		m, facts := s.start(t, "run", ".", "busy", "-x").wait(0).whole()
		version, err := s.command(t, "go", "env", "GOVERSION").Output()
		check(t, err)
		equal(t, "go_version", m.GoVersion, strings.TrimSpace(string(version)))
		equal(t, "service", m.Service, "subject")
		equal(t, "command", strings.Join(m.Command, " "), "subject busy -x")
		equal(t, "rates", m.Rates, recording.Rates{
			CPUHz: 100, MemBytes: 512 << 10, BlockNanos: 10_000, MutexFraction: 10,
		})
		file := m.Files[0]
		if m.Format != 1 || m.GOMAXPROCS == 0 || m.CPUTime < 200e6 || file.Name != "trace.out" ||
			file.Start.Before(m.Start) || !file.End.After(file.Start) || m.End.Before(file.End) {
			t.Errorf("the manifest is %+v", m)
		}
		equal(t, "a sample of the busy function", facts.sampled["main.burnBefore"], true)
		equal(t, "the region", slices.Contains(facts.regions, "busy"), true)
		equal(t, "the recorder's goroutine", facts.started["runtime.goscopeReadTrace"], true)
	})
}

func TestSignals(t *testing.T) {
	eachRelease(t, func(t *testing.T, s setting) {
		for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
			for _, toGroup := range []bool{false, true} {
				t.Run(fmt.Sprintf("%v,group=%v", sig, toGroup), func(t *testing.T) { testSignal(t, s, sig, toGroup) })
			}
		}
	})
}

func testSignal(t *testing.T, s setting, sig syscall.Signal, toGroup bool) {
	for _, scene := range []string{"wait", "reset"} {
		run := s.start(t, "run", ".", scene)
		run.awaitReady()
		run.signal(sig, toGroup)
		m, _ := run.wait(128 + int(sig)).whole("last")
		equal(t, "the reason", m.Exit.Reason, recording.ExitSignal)
	}
	for scene, count := range map[string]int{"handle": 1, "ignore": 0} {
		run := s.start(t, "run", ".", scene)
		run.awaitReady()
		run.signal(sig, toGroup)
		if count > 0 {
			run.awaitLine("got one")
		}
		run.signal(syscall.SIGUSR1, false)
		run.wait(3).whole("last")
		equal(t, "the output of "+scene, run.stdout, fmt.Sprintln("count", count))
	}
}

func TestKilledProgramKeepsFinishedGenerations(t *testing.T) {
	run := setting{}.start(t, "run", ".", "wait-for-generation")
	check(t, syscall.Kill(run.awaitReady(), syscall.SIGKILL))
	m := readManifest(t, run.wait(137).dir)
	equal(t, "trace_flushed", m.TraceFlushed, false)
	contains(t, warnings(m), "SIGKILL")
	facts, _ := readTrace(filepath.Join(run.dir, recording.TraceFile)) // its tail may be cut
	equal(t, "the mark", slices.Contains(facts.marks, "last"), true)
}

func TestKilledGoscopeLeavesAFolderThatOpens(t *testing.T) {
	run := setting{env: []string{"GOTMPDIR=" + t.TempDir()}}.start(t, "run", ".", "wait-for-generation")
	run.awaitReady()
	run.signal(syscall.SIGKILL, true)
	m := readManifest(t, run.wait(-1).dir)
	if m.TraceFlushed || !m.End.IsZero() || m.Service != "subject" {
		t.Errorf("the manifest is %+v", m)
	}
	facts, _ := readTrace(filepath.Join(run.dir, recording.TraceFile)) // its tail may be cut
	equal(t, "the mark", slices.Contains(facts.marks, "last"), true)
}

func TestFatalErrorIsNotCalledFlushed(t *testing.T) {
	m := readManifest(t, setting{}.start(t, "run", ".", "fatal-error").wait(2).dir)
	equal(t, "trace_flushed", m.TraceFlushed, false)
	contains(t, warnings(m), "before the trace was flushed")
}

func TestExec(t *testing.T) {
	run := setting{}.start(t, "run", ".", "exec").wait(9)
	contains(t, warnings(readManifest(t, run.dir)), "called exec")
	equal(t, "trace_flushed", readManifest(t, run.dir).TraceFlushed, false)
	validTrace(t, filepath.Join(run.dir, recording.TraceFile), "last")
}

// Each program is idle for several times as long as a deadlock takes to be found.
func TestOnlyDurationEndsAnIdleProgram(t *testing.T) {
	t.Parallel() // it mostly waits
	eachRelease(t, func(t *testing.T, s setting) {
		silent, keepOpen, err := os.Pipe()
		check(t, err)
		defer silent.Close()
		defer keepOpen.Close()
		s.stdin = silent
		var runs []*invocation
		for _, scene := range []string{"server", "sleeper", "timer", "after-func", "signal-waiter", "cat", "stubborn"} {
			runs = append(runs, s.start(t, "run", "-duration", "3s", ".", scene))
		}
		for _, run := range runs {
			m, _ := run.wait(0).whole("init")
			equal(t, "the reason", m.Exit.Reason, recording.ExitDuration)
			equal(t, "killed outright", m.Exit.Signal == "SIGKILL", m.Command[1] == "stubborn")
		}
	})
}

func TestCgoProgramIsNeverDeadlocked(t *testing.T) {
	t.Parallel() // it mostly waits
	run := withCgo(t).start(t, "run", "-duration=3s", "./withc").wait(0)
	run.whole()
	equal(t, "standard error", run.beforeReport(), "42\n")
}

func TestRecordingStopsButProgramGoesOn(t *testing.T) {
	for warning, args := range map[string][]string{
		"size cap":       {"-max-size", "1MiB", ".", "flood"},
		"file too large": {".", "full-disk"},
	} {
		run := setting{}.start(t, "run", args...).wait(0)
		equal(t, "the output", run.stdout, "went on\n")
		m := readManifest(t, run.dir)
		equal(t, "trace_flushed", m.TraceFlushed, false)
		contains(t, warnings(m), warning)
		path := filepath.Join(run.dir, recording.TraceFile)
		validTrace(t, path, "init")
		info, err := os.Stat(path)
		check(t, err)
		equal(t, "within the limit", info.Size() <= 1<<20, true)
	}
}

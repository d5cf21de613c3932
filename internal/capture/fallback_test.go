//go:build linux || darwin

package capture_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/testenv"
)

// unknownRelease is the installed toolchain behind a go command that claims to be from the future.
func unknownRelease(t *testing.T) setting {
	realGo, err := exec.LookPath("go")
	check(t, err)
	bin := writeTree(t, map[string]string{"go": fmt.Sprintf(`#!/bin/sh
[ "$1" = env ] || exec '%s' "$@"
'%[1]s' "$@" | sed 's/"go1\.[0-9]*/"go1.999/'
`, realGo)})
	return setting{env: []string{"PATH=" + bin + ":" + os.Getenv("PATH")}}
}

func TestUnknownReleaseUsesPublicAPIs(t *testing.T) {
	testenv.Full(t, "slow")
	s := unknownRelease(t)
	record := func(status int, mark string, args ...string) (recording.Manifest, traceFacts) {
		t.Helper()
		run := s.start(t, args[0], args[1:]...).wait(status)
		m := readManifest(t, run.dir)
		contains(t, run.beforeReport(), "does not know the runtime", "public APIs")
		contains(t, warnings(m), "does not know the runtime")
		return m, validTrace(t, filepath.Join(run.dir, recording.TraceFile), mark)
	}

	for scene, status := range map[string]int{"return": 0, "exit": 7, "log-fatal": 1, "panic": 2, "parent": 0} {
		m, facts := record(status, "last", "run", ".", scene)
		equal(t, "trace_flushed after "+scene, m.TraceFlushed, true)
		equal(t, "the marks", strings.Join(facts.marks, " "), "init last")
	}
	_, facts := record(0, "init", "run", ".", "busy")
	equal(t, "a sample of the busy function", facts.sampled["main.burnBefore"], true)
	equal(t, "the region", slices.Contains(facts.regions, "busy"), true)
	equal(t, "the recorder's goroutine", facts.started["os.goscopeRecorderReadTrace"], true)

	record(9, "init", "run", ".", "exec")
	record(0, "test", "test", "-vet=off", "./passing")
	m, _ := record(0, "init", "run", "-duration=500ms", ".", "sleeper")
	equal(t, "trace_flushed", m.TraceFlushed, true)
	m, _ = record(0, "init", "run", "-max-size=4MB", ".", "flood")
	contains(t, warnings(m), "size cap")

	own := t.TempDir()
	m, _ = record(0, "before", "run", ".", "own-profilers", own)
	contains(t, warnings(m), "a trace of its own")
	validTrace(t, filepath.Join(own, "first.trace"), "first")
	equal(t, "the program's own sample", slices.Contains(profiledFunctions(t, filepath.Join(own, "cpu.pprof")),
		"main.burnDuring"), true)

	bare := s.start(t, "run", "./bare").wait(0)
	contains(t, bare.stderr, "bare unset plain")
	contains(t, names(t, bare.dir), "heap.pprof", "trace.out")
	onlyHeap := s.start(t, "run", "-profilers=heap", ".", "return").wait(0)
	equal(t, "the files", names(t, onlyHeap.dir), "heap heap.pprof manifest.json")
	contains(t, s.start(t, "run", "./broken").wait(125).stderr, "broken/main.go:3:15: undefined")
}

// takeNames overlays the installed runtime/trace with one that declares names
// which a recorder needs for itself.
func takeNames(t *testing.T, names string) (s setting, overlayFlag string) {
	// Go refuses to overlay the module cache, which is where a downloaded toolchain lives.
	s, goroot := isolatedModuleCache(t)
	dir := writeTree(t, map[string]string{"taken.go": "package trace\nvar " + names + " int\n"})
	overlay := filepath.Join(dir, "overlay.json")
	replace := fmt.Appendf(nil, `{"Replace": {%q: %q}}`, filepath.Join(goroot, "src/runtime/trace/taken.go"),
		filepath.Join(dir, "taken.go"))
	check(t, os.WriteFile(overlay, replace, 0o666))
	return s, "-overlay=" + overlay
}

func TestUnexpectedSourceNeverBreaksTheBuild(t *testing.T) {
	testenv.Full(t, "slow")
	s, overlay := takeNames(t, "goscopeTracing")
	for _, args := range [][]string{{"run", overlay, ".", "return"}, {"test", "./passing", overlay, "-vet=off"}} {
		run := s.start(t, args[0], args[1:]...).wait(0)
		contains(t, warnings(readManifest(t, run.dir)), "does not fit this toolchain's package runtime/trace",
			"public APIs")
		validTrace(t, filepath.Join(run.dir, recording.TraceFile))
		equal(t, "a failure on standard output", strings.Contains(run.stdout, "FAIL"), false)
	}

	s, overlay = takeNames(t, "goscopeTracing, goscopeRecorderTell")
	run := s.start(t, "run", overlay, ".", "exit").wait(7)
	contains(t, run.stderr, "running without a recorder")
}

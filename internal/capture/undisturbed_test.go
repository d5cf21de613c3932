//go:build linux || darwin

package capture_test

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/testenv"
)

func TestRecordersAllocationsAreInNoFigure(t *testing.T) {
	eachRelease(t, func(t *testing.T, s setting) {
		before := s.start(t, "run", ".", "allocate", "512").wait(0)
		after := s.start(t, "run", ".", "allocate", "1024").wait(0)
		s.startExactly(t, "diff", "-fail-above", "alloc=50", before.dir, after.dir).wait(3)

		run := s.start(t, "run", "-period=100ms", ".", "allocs-per-run").wait(0)
		equal(t, "allocations per run, and whether the heap is small", run.stdout, "0\ntrue\n")
	})
}

func TestProgramMayCloseDescriptors(t *testing.T) {
	testenv.Full(t, "slow")
	closeFrom := func(t *testing.T, s setting, first string) *invocation {
		own := t.TempDir()
		run := s.start(t, "run", ".", "close-descriptors", first, own).wait(0)
		files, err := os.ReadDir(own)
		check(t, err)
		for _, file := range files {
			info, err := file.Info()
			check(t, err)
			equal(t, "the size of the program's file "+file.Name(), info.Size(), 0)
		}
		return run
	}
	eachRelease(t, func(t *testing.T, s setting) {
		for _, first := range []string{"3", "100"} {
			run := closeFrom(t, s, first)
			run.whole("last")
			equal(t, "CPU samples", reportOn(t, run.dir).CPUProfile.Samples > 0, true)
		}
	})
	// In the fallback, Go's poller is started and has to stay.
	run := closeFrom(t, unknownRelease(t), "files")
	validTrace(t, filepath.Join(run.dir, recording.TraceFile), "last")
}

func TestNothingWorksOnAfterMainReturns(t *testing.T) {
	eachRelease(t, func(t *testing.T, s setting) {
		run := s.start(t, "run", ".", "work-at-exit").wait(0)
		equal(t, "the output", run.stdout, "")
		equal(t, "trace_flushed", readManifest(t, run.dir).TraceFlushed, true)
	})
}

func TestProgramDiesWithGoscope(t *testing.T) {
	s := setting{env: []string{"GOTMPDIR=" + t.TempDir()}}
	for _, args := range [][]string{{"run", ".", "wait"}, {"test", "-vet=off", "-v", "./waiting"}} {
		run := s.start(t, args[0], args[1:]...)
		run.awaitReady()
		run.signal(syscall.SIGKILL, false)
		// The output ends when the last process that has it is gone.
		_, err := io.Copy(io.Discard, run.lines)
		check(t, err)
		run.wait(-1)
	}
}

func TestPluginFromPlainBuildLoads(t *testing.T) {
	testenv.Full(t, "slow")
	s, plugin := withCgo(t), filepath.Join(t.TempDir(), "plug.so")
	check(t, s.command(t, "go", "build", "-buildmode=plugin", "-o", plugin, "./plug").Run())
	s.env = append(s.env, "PLUGIN="+plugin)
	for verb, status := range map[string]int{"run": 1, "test": 0} {
		run := s.start(t, verb, "-v=true", "./host").wait(status)
		contains(t, run.stdout, "from the plugin")
		contains(t, warnings(readManifest(t, run.dir)), "can load plugins")
		validTrace(t, filepath.Join(run.dir, recording.TraceFile), "last")
	}
}

func TestSleepInCIsNotInterrupted(t *testing.T) {
	testenv.Full(t, "slow")
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has a profiling timer for each thread")
	}
	s := withCgo(t)
	equal(t, "interruptions", s.start(t, "run", "./sleepc").wait(0).stdout, "0\n")
	s.env = append(s.env, unknownRelease(t).env...)
	equal(t, "interruptions in the fallback", s.start(t, "run", "./sleepc").wait(0).stdout, "0\n")
}

func TestGenericFunctionsHaveTheCompilersNames(t *testing.T) {
	var s setting
	run := s.start(t, "run", ".", "generic").wait(0)
	cpu := filepath.Join(run.dir, "cpu.pprof")
	equal(t, "the name for -pgo", slices.Contains(profiledFunctions(t, cpu), "main.burnGeneric[go.shape.int]"), true)
	table := s.startExactly(t, "profile", "-sort", "cum", cpu).wait(0).stdout
	equal(t, "the trace's name in "+table, strings.Contains(table, "main.burnGeneric[...]"), true)
}

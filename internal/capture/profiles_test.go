//go:build linux || darwin

package capture_test

import (
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/testenv"
)

func TestKillKeepsPeriodicProfiles(t *testing.T) {
	t.Parallel() // it mostly waits
	s := setting{dir: shopDir, env: []string{"GOTMPDIR=" + t.TempDir()}}
	for _, goscopeToo := range []bool{false, true} {
		run := s.start(t, "run", "-profilers=no-trace", "-period=200ms", ".", "forever")
		pid := run.awaitReady()
		awaitFile(t, run.dir, recording.PeriodicFile(recording.KindGoroutine, 6))
		if goscopeToo {
			run.signal(syscall.SIGKILL, true)
			run.wait(-1)
		} else {
			check(t, syscall.Kill(pid, syscall.SIGKILL))
			contains(t, run.wait(137).stderr, "SIGKILL killed the program before the last profiles")
		}
		r := reportOn(t, run.dir)
		equal(t, "a trace", r.Summary != nil, false)
		equal(t, "CPU samples of several periods", r.CPUProfile.Duration > 1e9 && r.CPUProfile.Samples > 0, true)
		equal(t, "what allocates most", r.Memory.Allocated.ByBytes[0].Func, "main.churn")
		equal(t, "readings", r.Metrics.Readings > 2, true)
	}
}

func TestEndingsWithoutTheTrace(t *testing.T) {
	t.Parallel() // it mostly waits
	eachRelease(t, func(t *testing.T, s setting) {
		for scene, status := range map[string]int{
			"return": 0, "exit": 7, "panic": 2, "deadlock": 2,
			"signal-then-return": 143, "exec": 9,
		} {
			run := s.start(t, "run", "-profilers=heap,goroutine", ".", scene).wait(status)
			equal(t, "the files after "+scene, names(t, run.dir),
				"goroutine goroutine.pprof heap heap.pprof manifest.json")
			lost := map[string]string{"exec": "the recording ends " + recording.ExecWarning}[scene]
			equal(t, "the warnings", warnings(readManifest(t, run.dir)), lost)
			for _, function := range profiledFunctions(t, filepath.Join(run.dir, "goroutine.pprof")) {
				equal(t, function+" is the recorder's", strings.Contains(function, "goscope"), false)
			}
		}
		own := t.TempDir()
		run := s.start(t, "run", "-profilers=cpu", ".", "own-profilers", own).wait(0)
		validTrace(t, filepath.Join(own, "first.trace"), "first")
		functions := profiledFunctions(t, filepath.Join(run.dir, "cpu.pprof"))
		for _, function := range []string{"main.burnBefore", "main.burnDuring", "main.burnAfter"} {
			equal(t, "a sample of "+function, slices.Contains(functions, function), true)
		}
	})
}

func TestCrowdOfGoroutines(t *testing.T) {
	eachRelease(t, func(t *testing.T, s setting) {
		run := s.start(t, "run", ".", "crowd").wait(0)
		contains(t, run.stdout, "main.main")
		equal(t, "the recorder in the program's own block profile", strings.Contains(run.stdout, "wakeableSleep"),
			false)
		equal(t, "the heap rate that the program set", readManifest(t, run.dir).Rates.MemBytes, 8192)

		p, err := profile.ParseData(testenv.ReadFile(t, filepath.Join(run.dir, "goroutine.pprof")))
		check(t, err)
		teams := map[string]int64{}
		for _, sample := range p.Sample {
			teams[strings.Join(sample.Label["team"], "")] += sample.Value[0]
		}
		equal(t, "the teams", [2]int64{teams["red"], teams["blue"]}, [2]int64{300, 20})
		// 'go build -pgo' refuses a profile without these.
		i := slices.IndexFunc(p.Function, func(f *profile.Function) bool { return f.Name == "main.waitInCrowd" })
		equal(t, "the function's first line", p.Function[i].StartLine, 11)
	})
}

// Go samples the first allocation after a change of the rate, even one that the recorder has begun.
func TestHeapRateChangesWhileRecorderAllocates(t *testing.T) {
	eachRelease(t, func(t *testing.T, s setting) {
		run := s.start(t, "run", ".", "rate").wait(0)
		equal(t, "the last rate", readManifest(t, run.dir).Rates.MemBytes, 8192)
	})
}

func TestRatesAreFlags(t *testing.T) {
	run := setting{dir: shopDir}.start(t, "run", "-cpu-rate=50", "-mem-rate=4096", "-block-rate=1", "-mutex-rate=1",
		".", "work").wait(0)
	equal(t, "the rates", readManifest(t, run.dir).Rates, recording.Rates{
		CPUHz: 50, MemBytes: 4096, BlockNanos: 1, MutexFraction: 1,
	})
	r := reportOn(t, run.dir)
	equal(t, "the time of a sample", r.CPUProfile.Total/r.CPUProfile.Samples, 20e6)
	// With every event sampled, the two sides of a lock tell of the same waiting.
	waited, held := r.Contention.LockWaiters.Sites[0].Total, r.Contention.LockHolders.Sites[0].Total
	if waited < held/2 || waited > 2*held {
		t.Errorf("goroutines waited for %v, and were made to for %v", waited, held)
	}
}

func TestRecorderAddsNoPackage(t *testing.T) {
	keep := filepath.Join(t.TempDir(), "program")
	script := writeTree(t, map[string]string{"keep.sh": "#!/bin/sh\ncp \"$1\" \"$KEEP\"\nexec \"$@\"\n"})
	s := withCgo(t)
	s.env = append(s.env, "KEEP="+keep)
	run := s.start(t, "run", "-exec", filepath.Join(script, "keep.sh"), "./bare").wait(0)
	equal(t, "a heap profile of a program with no imports", reportOn(t, run.dir).Memory.Allocated != nil, true)
	binary := string(testenv.ReadFile(t, keep))
	for _, symbol := range []string{"net/http.", "runtime/cgo.", "runtime/pprof.StartCPUProfile", "compress/gzip."} {
		equal(t, symbol+" is linked", strings.Contains(binary, symbol), false)
	}
}

func TestLastGCRunsNoFinalizer(t *testing.T) {
	eachRelease(t, func(t *testing.T, s setting) {
		run := s.start(t, "run", ".", "finalizers").wait(0)
		equal(t, "the output", run.stdout+run.beforeReport(), "")
	})
}

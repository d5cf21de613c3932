package capture_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/capture/perfrecord"
	"github.com/goscope/goscope/internal/format/perf"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/testenv"
)

// needPerf skips the test unless the kernel lets perf sample some events.
func needPerf(t *testing.T, events string) {
	testenv.Tool(t, "perf")
	trial, err := perfrecord.Start(perfrecord.Options{Events: events, Hz: 99}, os.DevNull, 1<<20)
	if errors.Is(err, perfrecord.ErrRefused) || err != nil && strings.HasPrefix(events, "syscalls:") {
		testenv.Refused(t, err)
	}
	check(t, err)
	check(t, trial.Stop())
}

func (s setting) output(t *testing.T, args ...string) string {
	t.Helper()
	return s.startExactly(t, args...).wait(0).stdout
}

func (s setting) perfSummary(t *testing.T, input string) *perf.Summary {
	t.Helper()
	var report struct{ Perf *perf.Summary }
	check(t, json.Unmarshal([]byte(s.output(t, "report", "-json", "-top", "1000", input)), &report))
	if report.Perf == nil || len(report.Perf.Events) == 0 {
		t.Fatalf("%s has no samples of perf", input)
	}
	return report.Perf
}

func find[T any](t *testing.T, list []T, match func(T) bool) T {
	t.Helper()
	i := slices.IndexFunc(list, match)
	if i < 0 {
		t.Fatalf("it is not among %+v", list)
	}
	return list[i]
}

func sourceNamed(name string) func(perf.Source) bool {
	return func(s perf.Source) bool { return s.Name == name }
}

func flatOf(t *testing.T, e *perf.EventSummary, name string) int64 {
	t.Helper()
	return find(t, e.Functions, func(f perf.Function) bool { return f.Func == name }).Flat
}

func TestPerfSeesOutsideGo(t *testing.T) {
	needPerf(t, "cpu-clock:k")
	s := withCgo(t)
	s.dir = "testdata/outside"
	run := s.start(t, "run", "-perf-events", "page-faults/period=1/,cpu-clock", "-ldflags=-s -w", ".").wait(0)
	run.whole()
	contains(t, run.stderr, "perf cpu-clock", "under main.readZeros", "under main.callC")

	withoutPerf := setting{env: []string{"PATH=" + t.TempDir()}}
	summary := withoutPerf.perfSummary(t, run.dir)
	clock := summary.Events[0]
	equal(t, "the main event", clock.Event, "cpu-clock")
	sum := *clock.Go + *clock.Kernel + *clock.C + clock.Unknown + *clock.OtherThreads + *clock.OtherProcesses
	equal(t, "the sum of the places", sum, clock.Total)
	equal(t, "the page faults", flatOf(t, summary.Events[1], "main.touchPages"), 1000)

	inKernel, inC := find(t, clock.KernelCallers, sourceNamed("main.readZeros")),
		find(t, clock.CCallers, sourceNamed("main.callC"))
	equal(t, "the kernel's work", inKernel.MostIn, "system call read")
	equal(t, "C's work", inC.MostIn, "crunch")
	compared := find(t, summary.Comparison.Functions, func(c perf.Compared) bool { return c.Func == "main.callC" })
	// The program counts its CPU time, so a busy machine changes little.
	for what, value := range map[string]int64{
		"the kernel": inKernel.Value, "C": inC.Value, "the thread": *clock.OtherThreads,
		"the child":         *clock.OtherProcesses,
		"C by Go's profile": int64(compared.GoProfile), "C in the comparison": int64(compared.C),
	} {
		if d := time.Duration(value); d < 70*time.Millisecond || d > time.Second {
			t.Errorf("%s took %v, want about 200ms", what, d)
		}
	}

	t.Run("window", func(t *testing.T) {
		contains(t, s.output(t, "profile", "-type", "perf", "-top", "1000", "-to", "150ms", run.dir), "main.callC")
		if early := s.output(t, "profile", "-event", "page-faults", "-top", "1000", "-to", "150ms",
			run.dir); strings.Contains(early, "touchPages") {
			t.Errorf("the window has what came after it:\n%s", early)
		}
	})
	t.Run("perf.data alone", func(t *testing.T) {
		renamed := filepath.Join(t.TempDir(), "trace.out")
		data := testenv.ReadFile(t, filepath.Join(run.dir, recording.PerfDataFile))
		check(t, os.WriteFile(renamed, data, 0o600))
		// It also has the few samples of the thread that started the program.
		if got := s.perfSummary(t, renamed).Events[0].Samples; got < clock.Samples || got > clock.Samples*3/2 {
			t.Errorf("perf.data has %d samples, and its text %d", got, clock.Samples)
		}
		contains(t, withoutPerf.startExactly(t, "report", renamed).wait(1).stderr, "only perf can read perf.data",
			"linux-perf")
		check(t, os.WriteFile(renamed, data[:200], 0o600))
		contains(t, s.startExactly(t, "report", renamed).wait(1).stderr, "cut short")
	})
}

func TestPerfSamplesTracepoints(t *testing.T) {
	needPerf(t, "syscalls:sys_enter_read")
	s := withCgo(t)
	s.dir = "testdata/outside"
	run := s.start(t, "run", "-perf-events", "syscalls:sys_enter_read", "-ldflags=-s -w", ".").wait(0)
	reads := s.perfSummary(t, run.dir).Events[0]
	equal(t, "the unit", reads.Unit, "count")
	contains(t, s.output(t, "profile", "-type", "perf", "-sort", "cum", run.dir), "main.readZeros")
}

func TestPerfLeavesTheProgramAlone(t *testing.T) {
	needPerf(t, "cpu-clock")
	var s setting
	sampled := func(t *testing.T, run *invocation) {
		m, _ := run.whole()
		entry := find(t, m.Files, func(f recording.FileEntry) bool { return f.Name == recording.PerfTextFile })
		equal(t, "the end of perf's samples", entry.End.Equal(m.End), true)
	}
	t.Run("status", func(t *testing.T) { sampled(t, s.start(t, "run", "-perf", ".", "exit").wait(7)) })
	t.Run("streams", func(t *testing.T) {
		run := setting{stdin: strings.NewReader("two\nlines")}.start(t, "run", "-perf", ".", "cat").wait(0)
		equal(t, "standard output", run.stdout, "two\nlines")
		equal(t, "standard error", run.beforeReport(), "copied")
	})
	t.Run("environment and descriptors", func(t *testing.T) {
		with, without := s.start(t, "run", "-perf", ".", "describe"), s.start(t, "run", ".", "describe")
		// The environment does not belong in a log.
		equal(t, "whether the program sees the same", with.wait(0).stdout == without.wait(0).stdout, true)
	})
	t.Run("duration", func(t *testing.T) {
		sampled(t, s.start(t, "run", "-perf", "-duration", "200ms", ".", "sleeper").wait(0))
	})
	t.Run("signals", func(t *testing.T) {
		run := s.start(t, "run", "-perf", ".", "wait")
		run.awaitReady()
		run.signal(syscall.SIGTERM, false)
		sampled(t, run.wait(143))

		run = s.start(t, "run", "-perf", ".", "handle")
		run.awaitReady()
		run.signal(syscall.SIGINT, true)
		run.awaitLine("got one")
		run.signal(syscall.SIGUSR1, false)
		sampled(t, run.wait(3))
		equal(t, "the output", run.stdout, "count 1\n")
	})
	t.Run("killed", func(t *testing.T) {
		run := setting{env: []string{"GOTMPDIR=" + t.TempDir()}}.start(t, "run", "-perf-events",
			"page-faults/period=1/", ".", "wait")
		run.awaitReady()
		run.signal(syscall.SIGKILL, true)
		run.wait(-1)
		// perf completes its file by itself, a moment later.
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
			if s.command(t, goscope, "profile", "-type", "perf", run.dir).Run() == nil {
				break
			}
		}
		contains(t, s.output(t, "profile", "-type", "perf", "-sort", "cum", run.dir), "runtime.")
	})
	t.Run("size cap", func(t *testing.T) {
		run := s.start(t, "run", "-perf-events", "page-faults/period=1/,cpu-clock/period=20000/", "-max-size", "1MB",
			".", "busy").wait(0)
		contains(t, warnings(readManifest(t, run.dir)), "perf reached its size cap")
		equal(t, "the comparison with a whole profile", s.perfSummary(t, run.dir).Comparison, nil)
	})
	t.Run("test", func(t *testing.T) {
		run := s.start(t, "test", "-perf-events", "page-faults/period=1/", "./passing").wait(0)
		contains(t, s.output(t, "profile", "-type", "perf", "-top", "1000", run.dir), "testing.")
	})
}

func TestPerfFailsBeforeTheProgramRuns(t *testing.T) {
	needPerf(t, "cpu-clock")
	goCommand, err := exec.LookPath("go")
	check(t, err)
	onlyGo := t.TempDir()
	check(t, os.Symlink(goCommand, filepath.Join(onlyGo, "go")))
	// What perf prints when the kernel refuses, which a test cannot bring about.
	refusing := writeTree(t, map[string]string{
		"perf": "#!/bin/sh\necho 'Consider adjusting /proc/sys/kernel/perf_event_paranoid setting' >&2\nexit 255\n",
	})
	for _, tc := range []struct{ path, event, want string }{
		{onlyGo, "cpu-clock", "there is none in PATH\nInstall Linux perf"},
		{refusing + ":" + onlyGo, "cpu-clock", "the kernel does not let perf sample"},
		{os.Getenv("PATH"), "no-such-event", `perf does not take the events "no-such-event"`},
	} {
		run := setting{env: []string{"PATH=" + tc.path}}.start(t, "run", "-perf-events", tc.event, ".",
			"describe").wait(125)
		contains(t, run.stderr, tc.want)
		if _, err := os.Stat(run.dir); !errors.Is(err, fs.ErrNotExist) || run.stdout != "" {
			t.Errorf("%s: the program ran, or a folder was left (%v)", tc.want, err)
		}
	}
}

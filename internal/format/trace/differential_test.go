package trace_test

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
	"github.com/goscope/goscope/internal/testenv"
)

func TestCorpusMatchesOracle(t *testing.T) {
	for _, file := range testenv.Corpus(t, "traces/*") {
		t.Run(filepath.Base(file), func(t *testing.T) {
			if h := compareWithOracle(t, testenv.ReadFile(t, file)); len(h) < 3 {
				t.Errorf("only %d subjects were compared", len(h))
			}
		})
	}
}

func TestRealProgramsMatchOracle(t *testing.T) {
	scenes := []struct{ scene, godebug, mustShow string }{
		{"http", "", "log"},
		{"gc", "", "GC mark assist"},
		{"syscalls", "", "Syscall Runnable"},
		{"cgo", "", "NotExist Syscall"},
		{"pull", "", "resumed"},
		{"gomaxprocs", "", "/sched/gomaxprocs:threads 16"},
		{"flight", "", "found"},
		{"mixed", "tracefpunwindoff=1", "region"},
	}
	for _, toolchain := range testenv.Toolchains() {
		t.Run(toolchain, func(t *testing.T) {
			workload := tracetest.BuildWorkload(t, toolchain)
			for _, s := range scenes {
				t.Run(s.scene+" "+s.godebug, func(t *testing.T) {
					for _, entries := range compareWithOracle(t, workload.Trace(t, s.scene, s.godebug)) {
						for _, e := range entries {
							if strings.HasPrefix(e.what, s.mustShow) {
								return
							}
						}
					}
					t.Errorf("the trace shows no %q", s.mustShow)
				})
			}
		})
	}
}

// The Go team's cases for ordering are read where they are installed.
func TestOrderingCasesMatchOracle(t *testing.T) {
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(string(bytes.TrimSpace(goroot)),
		"src/internal/trace/testdata/tests/*.test"))
	if len(files) == 0 {
		testenv.Missing(t, "this Go installation has no test data")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			parts := txtar.Parse(testenv.ReadFile(t, file)).Files
			data := tracetest.Assemble(string(parts[1].Data))
			if bytes.HasPrefix(parts[0].Data, []byte("SUCCESS")) {
				compareWithOracle(t, data)
			} else if _, _, err := ourHistory(data); err == nil {
				t.Error("a broken trace was accepted")
			}
		})
	}
}

// This trace is made by hand because the runtime's own are at times inconsistent.
func TestAllocFreeExperimentMatchesOracle(t *testing.T) {
	compareWithOracle(t, tracetest.Assemble(`Trace Go1.26
		EventBatch 1 9 1
		Sync
		Frequency 1000000000
		ClockSnapshot 0 1 1700000000 0
		ExperimentalBatch 1 1 18446744073709551615 1
		data="\x01opaque"
		EventBatch 1 1 1
		ProcStatus 1 0 1
		GoStatus 1 1 1 2
		Span 5000 1 2 3
		GoDestroy 5000
		EndOfGeneration`))
}

func TestAStrayLabelOnAGoroutineFromBeforeTheTrace(t *testing.T) {
	s := tracetest.NewSim(2).Found(2, tracetest.Waiting, "main.work:1").GC(1).NextGeneration()
	s.Wake(1, 2, "main.main:1").Run(2, 1).Note(2, "GoLabel", "GC (dedicated)")
	for _, e := range compareWithOracle(t, s.Bytes())["g2"] {
		if strings.HasPrefix(e.what, "GC") {
			t.Errorf("it counts as a worker: %v", e)
		}
	}
}

func TestSeedsMatchOracle(t *testing.T) {
	for _, seed := range tracetest.Seeds() {
		compareWithOracle(t, seed)
	}
}

func TestRandomSchedulesMatchOracle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		compareWithOracle(t, tracetest.RandomSchedule(t).Trace)
	})
}

func TestAWindowThroughAnIndexIsAValidStream(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		schedule := tracetest.RandomSchedule(t)
		src, v := bytes.NewReader(schedule.Trace), new(validator)
		var opts trace.Options
		info, err := trace.Read(t.Context(), src, trace.Options{Indexed: func(x *trace.Index) { opts.Index = x }},
			func() []trace.Consumer { return nil })
		if err != nil {
			t.Fatal(err)
		}
		from := trace.Time(rapid.Int64Range(0, int64(info.Duration)-1).Draw(t, "from"))
		_, _, err = trace.ReadWindow(t.Context(), src, opts, trace.Window{From: from, To: from + 1},
			func() []trace.Consumer { return []trace.Consumer{v} })
		if err != nil || v.err != nil || !v.ended {
			t.Fatal(err, v.err, v.ended)
		}
	})
}

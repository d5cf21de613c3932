package verdict

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/format/metrics"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/format/trace/tracetest"
	"github.com/goscope/goscope/internal/stack"
	"github.com/goscope/goscope/internal/testenv"
)

func TestWithoutATrace(t *testing.T) {
	leaks := &digest.Stacks{Goroutines: 40, Groups: []digest.StackGroup{{Count: 40}}}
	leaks.Groups[0].Stack = []stack.Place{{Func: "main.ask"}}
	want(t, Input{Digest: &digest.Digest{Leaks: leaks}}, "goroutine-leak in main.ask")
	want(t, Input{
		Digest:   &digest.Digest{Leaks: leaks},
		Manifest: &recording.Manifest{Exit: recording.Exit{Reason: recording.ExitNormal}},
	}, "")

	holders := profileOf(profile.Mutex, map[string]time.Duration{"sync.(*Mutex).Unlock < main.add:3": 6 * time.Second})
	want(t, Input{Digest: &digest.Digest{Whole: digest.Profiles{LockHolders: holders}}}, "lock-contention in main.add")
	holders.Duration = time.Minute
	want(t, Input{Digest: &digest.Digest{Whole: digest.Profiles{LockHolders: holders}}}, "")
	m := &metrics.Summary{Duration: time.Second, CPUTime: new(time.Second), GCCycles: new(int64(50)), GCShare: new(0.6)}
	want(t, Input{Digest: &digest.Digest{Metrics: m}}, "gc-pressure in ")
	m.GCShare, m.Series = new(0.05), []metrics.Series{{Name: "live heap",
		Steps: []float64{10 * mb, 40 * mb, 80 * mb, 120 * mb}}}
	want(t, Input{Digest: &digest.Digest{Metrics: m}}, "heap-growth in ")
	m.Series[0].Steps = []float64{10 * mb, 110 * mb, 120 * mb, 120 * mb}
	want(t, Input{Digest: &digest.Digest{Metrics: m}}, "")
}

// TestRecorded holds the detectors to the stacks that Go really writes. The traces are
// of the programs in examples, from 'goscope run -trimpath'.
func TestRecorded(t *testing.T) {
	for name, c := range map[string]struct{ verdict, words string }{
		"shutdown":       {"stall in main.stopServer", "a connection that never sent a request"},
		"shutdown-fixed": {},
		"slowdep":        {"network-wait in main.fetchPrice", `task "checkout"`},
		"slowdep-fixed":  {},
		"hotlock":        {"lock-contention in main.(*store).add (underused-cores)", "mostly computing in main.seal"},
		"pipeline":       {"channel-bottleneck in main.lookup", "handing work to main.enrich"},
		"pipeline-fixed": {},
		"starved":        {"scheduler-latency in main.crunch", "main.heartbeat"},
		"deadlock":       {"deadlock in main.transfer", "2 in main.transfer"},
		"forcedgc":       {"forced-gc in main.finishBatch", "forces 40 of"},
		"memlimit":       {"memory-limit in main.render (gc-pressure) (gc-pressure)", "A memory limit"},
	} {
		t.Run(name, func(t *testing.T) {
			packed, err := gzip.NewReader(bytes.NewReader(testenv.ReadFile(t,
				filepath.Join("testdata", name+".trace.gz"))))
			if err != nil {
				t.Fatal(err)
			}
			data, err := io.ReadAll(packed)
			if err != nil {
				t.Fatal(err)
			}
			wantWords(t, want(t, inputOf(t, bytes.NewReader(data)), c.verdict), c.words)
		})
	}
}

func TestEveryIDIsDocumented(t *testing.T) {
	doc := string(testenv.ReadFile(t, testenv.Root("docs", "reference", "findings.md")))
	for _, id := range IDs() {
		if !strings.Contains(doc, "| `"+string(id)+"` |") {
			t.Errorf("%s is not in docs/reference/findings.md", id)
		}
	}
}

// FuzzVerdict checks that no trace gives a panic, or a figure that JSON cannot hold.
func FuzzVerdict(f *testing.F) {
	for _, seed := range append(tracetest.Seeds(), convoy(2, "sync.(*Mutex).Lock").Bytes(),
		collecting(12, 40*ms, allocates, steady).Bytes(), tracetest.NewSim(1).Bytes()) {
		f.Add(seed, uint8(0))
	}
	f.Fuzz(func(t *testing.T, data []byte, from uint8) {
		summary, err := analysis.Summarize(context.Background(), bytes.NewReader(data),
			analysis.Options{Top: 1, Window: trace.Window{From: time.Duration(from) * ms}})
		if err != nil {
			return
		}
		if _, err := json.Marshal(Of(Input{Trace: summary, Digest: new(digest.Digest)})); err != nil {
			t.Fatal(err)
		}
	})
}

func TestATraceSwitchesNoOtherSourceOff(t *testing.T) {
	in := inputOf(t, computing(1, 0, "main.hash:4 < main.main:2").Reader())
	in.Digest.Leaks = &digest.Stacks{
		Goroutines: 200, Groups: []digest.StackGroup{{Count: 200, Stack: []stack.Place{{Func: "main.ask"}}}},
	}
	in.Digest.Dump = dumped(t, "", "1 main.main [IO wait]", "1 main.pay [sync.Mutex.Lock, 1 minutes]").Digest.Dump
	growing := metrics.Series{Name: "live heap", Steps: []float64{10 * mb, 40 * mb, 80 * mb, 120 * mb}}
	in.Digest.Metrics = &metrics.Summary{Duration: time.Hour, Series: []metrics.Series{growing}}
	want(t, in, "deadlock in main.pay, goroutine-leak in main.ask, heap-growth in , cpu-hotspot in main.hash")
}

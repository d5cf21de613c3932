package diagnose

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/digest"
	"github.com/goscope/goscope/internal/testenv"
	"github.com/goscope/goscope/internal/trace/tracetest"
)

// TestRecorded holds the rules to the stacks that Go really writes. The traces are
// of the programs in examples, from 'goscope run -trimpath'.
func TestRecorded(t *testing.T) {
	for name, c := range map[string]struct{ verdict, words string }{
		"shutdown":       {"stall in main.stopServer", "a connection that never sent a request"},
		"shutdown-fixed": {},
		"slowdep":        {"network-wait in main.fetchPrice", `task "checkout"`},
		"slowdep-fixed":  {},
		"hotlock":        {"lock-contention in main.(*store).add (underused-cores)", "mostly running in main.seal"},
		"pipeline":       {"channel-bottleneck in main.lookup", "handing work to main.enrich"},
		"pipeline-fixed": {},
		"starved":        {"scheduler-latency in main.crunch", "main.heartbeat"},
		"deadlock":       {"deadlock in main.transfer", "2 in main.transfer"},
		"forcedgc":       {"forced-gc in main.finishBatch", "forces 40 of"},
		"memlimit":       {"memory-limit in main.render (gc-pressure)", "A memory limit"},
	} {
		t.Run(name, func(t *testing.T) {
			packed, err := gzip.NewReader(bytes.NewReader(testenv.ReadFile(t, filepath.Join("testdata", name+".trace.gz"))))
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

func TestRanking(t *testing.T) {
	got := verdict(ranked([]Finding{
		{ID: HeapGrowth, Severity: Medium}, {ID: GCPressure, Severity: Low, Cost: ms}, {ID: GoroutineLeak, Severity: High},
		{ID: NetworkWait, Severity: Medium, Cost: 50 * ms}, {ID: Stall, Severity: High, Cost: time.Second}, {ID: Deadlock, Severity: High, Cost: 2 * ms},
	}))
	if want := "deadlock, stall, goroutine-leak, network-wait, heap-growth, gc-pressure"; strings.ReplaceAll(got, " in ", "") != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEveryIDIsDocumented(t *testing.T) {
	doc := string(testenv.ReadFile(t, testenv.Root("docs", "findings.md")))
	for _, id := range IDs() {
		if !strings.Contains(doc, "| `"+string(id)+"` |") {
			t.Errorf("%s is not in docs/findings.md", id)
		}
	}
}

func TestWordsOf(t *testing.T) {
	if got := wordsOf("example.com/a.b/pkg.(*T[...]).waitFor_IO.func1.2"); !slices.Equal(got, []string{"wait", "for", "io"}) {
		t.Errorf("got %q", got)
	}
}

// FuzzRules checks that no trace gives a panic, or a figure that JSON cannot hold.
func FuzzRules(f *testing.F) {
	for _, seed := range append(tracetest.Seeds(), convoy(2, "sync.(*Mutex).Lock").Bytes(), collecting(12, 40*ms, allocates, steady).Bytes(), tracetest.NewSim(1).Bytes()) {
		f.Add(seed, uint8(0))
	}
	f.Fuzz(func(t *testing.T, data []byte, from uint8) {
		summary, err := analysis.Summarize(context.Background(), bytes.NewReader(data), analysis.Options{Top: 1, Window: analysis.Window{From: time.Duration(from) * ms}})
		if err != nil {
			return
		}
		if _, err := json.Marshal(Of(Input{Trace: summary, Digest: new(digest.Digest)})); err != nil {
			t.Fatal(err)
		}
	})
}

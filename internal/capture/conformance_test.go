//go:build linux || darwin

package capture_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/model"
	"github.com/goscope/goscope/internal/stack"
)

const (
	shopDir   = "testdata/shop"
	shopBlock = 32 << 20
)

func buildShop(t *testing.T, s setting) string {
	t.Helper()
	s.dir = shopDir
	executable := filepath.Join(t.TempDir(), "shop")
	if out, err := s.command(t, "go", "build", "-o", executable, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return executable
}

// The producers share a format and no code, so this holds them to the same results.
func TestEveryProducerConforms(t *testing.T) {
	eachRelease(t, func(t *testing.T, s setting) {
		s.dir = shopDir
		shop := buildShop(t, s)
		withLibrary := func(t *testing.T, scene string) string {
			root := t.TempDir()
			if out, err := s.command(t, shop, "-dir", root, scene).CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			return filepath.Join(root, names(t, root))
		}
		t.Run("run", func(t *testing.T) {
			conforms(t, s.start(t, "run", "-period=300ms", ".", "work").wait(0).dir, recording.ByRun, 20)
		})
		t.Run("start", func(t *testing.T) { conforms(t, withLibrary(t, "start"), recording.ByLibrary, 20) })
		t.Run("flight", func(t *testing.T) { conforms(t, withLibrary(t, "flight"), recording.ByLibrary, 20) })
		t.Run("attach", func(t *testing.T) {
			address, _ := startShop(t, s, shop, "-prefix=/admin")
			conforms(t, s.start(t, "attach", "-duration=3s", address+"/admin").wait(0).dir, recording.ByAttach, 0)
		})
	})
}

// conforms takes the rounds of work in the window, or 0 if they are not known.
func conforms(t *testing.T, dir string, producer recording.Producer, rounds int64) {
	m, facts := wholeRecording(t, dir)
	equal(t, "a CPU sample in the trace", facts.sampled["main.burn"], true)
	equal(t, "producer and service", string(m.Producer)+" "+m.Service, string(producer)+" shop")
	if m.Format != 1 || m.GoVersion == "" || m.GOMAXPROCS < 1 || !m.End.After(m.Start) || m.CPUTime <= 0 ||
		m.Rates.CPUHz != 100 || m.Rates.MemBytes != 512<<10 || m.Rates.MutexFraction != 10 {
		t.Errorf("the manifest is %+v", m)
	}
	if producer == recording.ByAttach {
		wantModules(t, m, stack.Modules{})
	} else {
		const library = "github.com/goscope/goscope/record"
		wantModules(t, m, stack.Modules{Own: []string{"example.com/shop"}, Dependencies: []string{library}})
	}
	equal(t, "the process's start is given", !m.ProcessStart.IsZero(), producer != recording.ByRun)
	listsEveryFile(t, dir, m)
	hasEveryMetric(t, dir)

	r := reportOn(t, dir)
	equal(t, "the warnings", strings.Join(r.Warnings, "\n"), "")
	if !slices.ContainsFunc(r.CPUProfile.Functions, func(f digest.Function) bool { return f.Func == "main.burn" }) {
		t.Errorf("the CPU profile has %+v", r.CPUProfile.Functions)
	}
	allocated, inUse := r.Memory.Allocated.ByBytes[0], r.Memory.InUse.ByBytes
	equal(t, "what allocates most", allocated.Func, "main.churn")
	if rounds > 0 {
		equal(t, "its objects", allocated.Objects, rounds)
		equal(t, "its bytes", allocated.Bytes, rounds*shopBlock)
	}
	isKept := func(a digest.Allocation) bool { return a.Func == "main.keep" && a.Bytes == shopBlock }
	equal(t, "memory from before the window is in use", slices.ContainsFunc(inUse, isKept), true)
	equal(t, "it counts as allocated", slices.ContainsFunc(r.Memory.Allocated.ByBytes, isKept),
		producer == recording.ByRun)
	equal(t, "who waits", r.Contention.LockWaiters.Sites[0].Func, "main.holdLock")
	equal(t, "who holds", r.Contention.LockHolders.Sites[0].Func, "main.holdLock")
	isLeak := func(g digest.StackGroup) bool {
		return g.Func == "main.leak" && g.Count == 25 && g.State == "chan receive"
	}
	equal(t, "the goroutine profile has the leak", slices.ContainsFunc(r.Stacks.Groups, isLeak), true)
	equal(t, "the leak profile has it", r.Leaks != nil &&
		slices.ContainsFunc(r.Leaks.Groups, isLeak), !strings.HasPrefix(m.GoVersion, "go1.26"))
	if got := r.Metrics; got.GCPauses.Count == 0 || got.SchedLatency.Count == 0 || *got.GCCycles < max(rounds, 1) ||
		*r.Memory.Breakdown.LiveHeap < shopBlock {
		t.Errorf("the metrics are %+v", got)
	}
	contains(t, setting{}.startExactly(t, "profile", "-type=cpu", "-label=route=/cart", dir).wait(0).stdout,
		"main.burn")
}

func listsEveryFile(t *testing.T, dir string, m recording.Manifest) {
	unlisted := map[string]bool{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && name != recording.ManifestFile {
			unlisted[name] = true
		}
		return err
	}))
	for _, kind := range recording.ProfileKinds[:5] {
		equal(t, "the whole "+string(kind)+" profile", unlisted[recording.ProfileFile(kind)], true)
	}
	for _, file := range m.Files {
		delete(unlisted, file.Name)
		data, err := os.ReadFile(filepath.Join(dir, file.Name))
		check(t, err)
		if file.Bytes != int64(len(data)) || file.End.IsZero() || file.Aggregation == "" {
			t.Errorf("%+v describes a file of %d bytes", file, len(data))
		}
		if strings.HasSuffix(file.Name, ".pprof") {
			_, err := profile.ParseData(data)
			check(t, err)
			equal(t, "the kind of "+file.Name, strings.HasPrefix(file.Name, string(file.Kind)), true)
		}
	}
	if len(unlisted) > 0 {
		t.Errorf("the manifest does not list %v", unlisted)
	}
}

func hasEveryMetric(t *testing.T, dir string) {
	data, err := os.ReadFile(filepath.Join(dir, recording.MetricsFile))
	check(t, err)
	lines := slices.Collect(strings.Lines(string(data)))
	equal(t, "several readings", len(lines) >= 2, true)
	for i, line := range lines {
		var reading struct{ Buckets, Values map[string]any }
		check(t, json.Unmarshal([]byte(line), &reading))
		for _, d := range metrics.All() {
			// A later release may retire a GODEBUG setting.
			if reading.Values[d.Name] == nil && !strings.HasPrefix(d.Name, "/godebug/") ||
				(reading.Buckets[d.Name] != nil) != (i == 0 && d.Kind == metrics.KindFloat64Histogram) {
				t.Fatalf("reading %d has %s wrong", i, d.Name)
			}
		}
	}
}

func reportOn(t *testing.T, dir string) (r model.Report) {
	t.Helper()
	check(t, json.Unmarshal([]byte(setting{}.startExactly(t, "report", "-json", "-no-compiler", dir).wait(0).stdout),
		&r))
	return r
}

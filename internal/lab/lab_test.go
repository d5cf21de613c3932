//go:build unix

package lab

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/testenv"
)

const (
	shortLoad = 100 * time.Millisecond
	shop      = "example.com/shop"
)

var shopDir = filepath.Join("testdata", "shop")

// shared saves each test the builds.
var shared *Lab

func TestMain(m *testing.M) {
	var err error
	shared, err = New(Options{Dir: shopDir})
	if err == nil {
		m.Run()
		err = shared.Close()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func builtIn(name string, profilers overhead.Profilers) overhead.Comparison {
	return overhead.Comparison{
		Workload: overhead.Workload{Name: name}, Concurrency: 1, Profilers: profilers, Method: overhead.Slices,
	}
}

func pair(t *testing.T, c overhead.Comparison, load time.Duration) overhead.Pair {
	t.Helper()
	if c.Workload.Name == "sql" {
		testenv.Full(t, "PostgreSQL")
	}
	if missing := shared.Missing(t.Context(), c); missing != "" {
		testenv.Missing(t, "%s", missing)
	}
	p, err := shared.Pair(t.Context(), c, load)
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("\nbaseline %+v\ntreated  %+v", p.Baseline, p.Treated)
	return p
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got error %v, want one with %q", err, words)
	}
}

func wantNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*want) {
		t.Errorf("%s: got %.4g, want %.4g within %.0f%%", what, got, want, 100*tolerance)
	}
}

func perOp[N int64 | float64](n N, r overhead.Run) float64 { return float64(n) / float64(r.Ops) }

var allProfilers = overhead.Profilers{
	CPUHz: 100, MemBytes: 512 << 10, BlockNanos: 10_000, MutexFraction: 10,
	Goroutine: true, Trace: true, Flight: true, Period: shortLoad / 2,
}

func TestWorkloads(t *testing.T) {
	for _, name := range Workloads {
		t.Run(name, func(t *testing.T) {
			c := builtIn(name, allProfilers)
			c.Concurrency = 3
			p := pair(t, c, shortLoad)
			for _, r := range []overhead.Run{p.Baseline, p.Treated} {
				if r.Ops < 3 || r.Wall < shortLoad || r.User+r.Sys <= 0 || r.P50 <= 0 || r.P99 < r.P50 ||
					r.P99 > r.Wall*101/100 {
					t.Errorf("impossible times: %+v", r)
				}
				if r.LiveHeap <= 0 || r.HeapGoal <= 0 || r.PeakRSS < 1<<20 || r.OffHeap <= 0 || r.GOMAXPROCS < 1 ||
					!strings.HasPrefix(r.GoVersion, "go1.") {
					t.Errorf("impossible memory or version: %+v", r)
				}
			}
			if p.Baseline.Collections != 0 || p.Baseline.ProfileBytes != 0 || p.Treated.Collections == 0 ||
				p.Treated.ProfileBytes == 0 || p.Treated.CollectTime <= 0 {
				t.Error("the treated side alone should have collected profiles")
			}
		})
	}
}

// Pair fails if a profiler is on that should not be, so success is the assertion, with TestMeddling as its control.
func TestEachSwitchSwitchesOnlyItsOwn(t *testing.T) {
	for name, profilers := range map[string]overhead.Profilers{
		"none":         {},
		"cpu":          {CPUHz: 100},
		"cpu at 500":   {CPUHz: 500},
		"mem":          {MemBytes: 512 << 10},
		"rare mem":     {MemBytes: 16 << 20},
		"block":        {BlockNanos: 10_000},
		"mutex":        {MutexFraction: 10},
		"rare mutex":   {MutexFraction: 1000},
		"goroutine":    {Goroutine: true},
		"trace":        {Trace: true},
		"flight":       {Flight: true},
		"trace+flight": {Trace: true, Flight: true},
	} {
		t.Run(name, func(t *testing.T) {
			p := pair(t, builtIn("chan", profilers), shortLoad/2)
			if wrote := p.Treated.ProfileBytes > 0; wrote != (name != "none") {
				t.Errorf("the treated side wrote %d bytes", p.Treated.ProfileBytes)
			}
		})
	}
}

func TestTurnsDoNotOverlap(t *testing.T) {
	for _, method := range []overhead.Method{overhead.Slices, overhead.LongRuns} {
		c := builtIn("chan", overhead.Profilers{Goroutine: true, Period: shortLoad})
		c.Method = method
		pair(t, c, time.Millisecond) // builds
		began := time.Now()
		p := pair(t, c, 4*shortLoad)
		if elapsed := time.Since(began); p.Baseline.Wall+p.Treated.Wall > elapsed {
			t.Errorf("%s: the sides were under load for %v and %v of %v",
				method, p.Baseline.Wall, p.Treated.Wall, elapsed)
		}
		if most := int64(p.Treated.Wall/shortLoad) + 1; p.Treated.Collections > most {
			t.Errorf("%s: %d collections in %v under load", method, p.Treated.Collections, p.Treated.Wall)
		}
	}
}

func TestSlowdownAddsItsShareOfWork(t *testing.T) {
	for _, c := range []overhead.Comparison{builtIn("http", overhead.Profilers{}), benchmark("BenchmarkLoop")} {
		c.Slowdown = 0.5
		p := pair(t, c, 3*shortLoad)
		wantNear(t, c.Workload.Name, perOp(p.Treated.Allocs, p.Treated)/perOp(p.Baseline.Allocs, p.Baseline), 1.5, 0.05)
	}
}

func TestLiveHeapLeavesOutGarbage(t *testing.T) {
	c := builtIn("json", overhead.Profilers{CPUHz: 100})
	c.GC.MemoryCap = 200 << 20
	p := pair(t, c, 2*shortLoad)
	// The CPU profiler's buffers take a little over 1 MiB.
	wantNear(t, "held", float64(p.Treated.LiveHeap-p.Baseline.LiveHeap), 1.2e6, 0.4)
	if p.Baseline.LiveHeap > 2<<20 {
		t.Errorf("%d bytes are live, of %d allocated", p.Baseline.LiveHeap, p.Baseline.AllocBytes)
	}
}

func TestGCControls(t *testing.T) {
	c := builtIn("json", overhead.Profilers{})
	c.GC = overhead.GCControl{Ballast: 64 << 20}
	p := pair(t, c, shortLoad)
	if goal := min(p.Baseline.HeapGoal, p.Treated.HeapGoal); goal < 2*c.GC.Ballast {
		t.Errorf("with a ballast, the heap goal is %d", goal)
	}

	c.GC = overhead.GCControl{MemoryCap: 64 << 20}
	p = pair(t, c, 5*shortLoad)
	for _, r := range []overhead.Run{p.Baseline, p.Treated} {
		if r.HeapGoal < c.GC.MemoryCap/2 || r.HeapGoal > c.GC.MemoryCap || r.PeakRSS > 2*c.GC.MemoryCap {
			t.Errorf("under a cap, the heap goal is %d and the peak RSS %d", r.HeapGoal, r.PeakRSS)
		}
	}
}

func TestEqualPacing(t *testing.T) {
	testenv.Full(t, "slow")
	c := builtIn("json", overhead.Profilers{CPUHz: 100, Flight: true, Period: 3 * shortLoad})
	c.GC.EqualPacing = true
	// A number of cycles rather than a time, so that a busy machine gives as exact an answer.
	for learnt := 0.0; learnt < 10; {
		learnt += pair(t, c, 6*shortLoad).Baseline.GCCycles
	}
	var sum overhead.Pair
	for sum.Baseline.GCCycles < 30 {
		p := pair(t, c, 6*shortLoad)
		sum.Baseline.GCCycles += p.Baseline.GCCycles
		sum.Baseline.Ops += p.Baseline.Ops
		sum.Treated.GCCycles, sum.Treated.Ops = sum.Treated.GCCycles+p.Treated.GCCycles, sum.Treated.Ops+p.Treated.Ops
	}
	wantNear(t, "GC cycles per operation", perOp(sum.Treated.GCCycles, sum.Treated),
		perOp(sum.Baseline.GCCycles, sum.Baseline), 0.15)
}

func TestJSONFile(t *testing.T) {
	c := builtIn("json", overhead.Profilers{})
	c.Workload.JSONFile = filepath.Join(t.TempDir(), "doc.json")
	write := func(text string) {
		if err := os.WriteFile(c.Workload.JSONFile, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write(`{"a": [1, 2]}`)
	if p := pair(t, c, shortLoad); perOp(p.Baseline.Allocs, p.Baseline) > 100 {
		t.Error("too many allocations for the user's small document")
	}
	write(`{"a": `)
	_, err := shared.Pair(t.Context(), c, shortLoad)
	wantError(t, err, "doc.json is not JSON")
}

func TestServiceGrowsWithItsStacks(t *testing.T) {
	size := func(stacks int) int64 {
		c := builtIn("service", overhead.Profilers{MemBytes: 1024})
		c.Workload.Stacks, c.Workload.Goroutines = stacks, 10
		return pair(t, c, shortLoad).Treated.ProfileBytes
	}
	if few, many := size(1), size(1000); many <= few {
		t.Errorf("the profile has %d bytes with one stack, and %d with a thousand", few, many)
	}
}

func TestRefusals(t *testing.T) {
	withGC := func(gc overhead.GCControl) overhead.Comparison {
		return overhead.Comparison{Workload: overhead.Workload{Name: "json"}, GC: gc}
	}
	concurrent := benchmark("BenchmarkLoop")
	concurrent.Concurrency = 8
	for words, c := range map[string]overhead.Comparison{
		"there is no workload":  builtIn("xml", overhead.Profilers{}),
		"-gc-off 1":             withGC(overhead.GCControl{MemoryCap: 1 << 50}),
		"-ballast 1":            withGC(overhead.GCControl{Ballast: 1 << 50}),
		"larger than -ballast":  withGC(overhead.GCControl{Ballast: 2 << 20, MemoryCap: 1 << 20}),
		"cannot be negative":    withGC(overhead.GCControl{Ballast: -1}),
		"sets its own concurre": concurrent,
	} {
		wantError(t, shared.Prepare(t.Context(), c), words)
	}
}

func newLab(t *testing.T, opts Options) *Lab {
	t.Helper()
	l, err := New(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := l.Close(); err != nil {
			t.Error(err)
		}
	})
	return l
}

func TestMissingCCompiler(t *testing.T) {
	t.Setenv("CC", filepath.Join(t.TempDir(), "cc"))
	l, c := newLab(t, Options{}), builtIn("cgo", overhead.Profilers{})
	if missing := l.Missing(t.Context(), c); !strings.Contains(missing, "C compiler") {
		t.Errorf("Missing says %q", missing)
	}
	wantError(t, l.Prepare(t.Context(), c), "C compiler")
}

func TestDatabase(t *testing.T) {
	c := builtIn("sql", overhead.Profilers{})
	// A query that slept through the other side's turn would seem to take less.
	if r := pair(t, c, yieldedSlice+2*shortLoad).Baseline; r.Wall < time.Duration(r.Ops)*10*time.Millisecond {
		t.Errorf("%d queries of 10 ms took %v", r.Ops, r.Wall)
	}
	l := newLab(t, Options{DSN: strings.Replace(shared.cluster.dsn(), "/postgres?", "/absent?", 1)})
	_, err := l.Pair(t.Context(), c, shortLoad)
	wantError(t, err, `database "absent" does not exist`)
	if l.cluster != nil {
		t.Error("a cluster was started beside the user's database")
	}
}

func TestPerf(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("perf is Linux's")
	}
	needPerf(t)
	p, err := shared.Perf(t.Context(), builtIn("chan", overhead.Profilers{Trace: true}), 5*shortLoad)
	if err != nil {
		t.Fatal(err)
	}
	in := func(times map[string]time.Duration, prefix string) (sum time.Duration) {
		for function, spent := range times {
			if strings.HasPrefix(function, prefix) {
				sum += spent
			}
		}
		return sum
	}
	const tracing = "runtime.traceLocker."
	if p.BaselineOps == 0 || p.TreatedOps == 0 || in(p.Baseline, "runtime.chan") == 0 ||
		in(p.Baseline, tracing) != 0 || in(p.Treated, tracing) == 0 {
		t.Errorf("got %+v", p)
	}
}

func needPerf(t *testing.T) {
	t.Helper()
	testenv.Full(t, "perf")
	if out, err := exec.Command("perf", "stat", "--event=cpu-clock", "true").CombinedOutput(); err != nil {
		testenv.Refused(t, fmt.Sprintf("perf does not work here: %v\n%s", err, out))
	}
}

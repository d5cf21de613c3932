//go:build unix

package lab

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/testenv"
)

func benchmark(name string) overhead.Comparison {
	return overhead.Comparison{
		Workload: overhead.Workload{Name: name, Package: shop}, Concurrency: 1, Method: overhead.Slices,
	}
}

func TestBenchmarks(t *testing.T) {
	found, err := shared.Benchmarks(t.Context(), "", "Loop|Cart", []string{"./..."})
	if err != nil {
		t.Fatal(err)
	}
	var want []overhead.Workload
	for _, name := range []string{"BenchmarkLoop", "BenchmarkCart/one_item", "BenchmarkCart/a+b/(c)",
		"BenchmarkCart/one_item#01"} {
		want = append(want, benchmark(name).Workload)
	}
	if !slices.Equal(found, want) {
		t.Fatalf("got %v, want %v", found, want)
	}
	c := benchmark(found[2].Name)
	c.Profilers = allProfilers
	if p := pair(t, c, shortLoad); p.Treated.ProfileBytes == 0 || p.Treated.P50 != 0 {
		t.Error("a benchmark should have profiles, and no percentiles")
	}
	if files, err := os.ReadDir(shopDir); err != nil || len(files) != 3 {
		t.Errorf("the user's folder now holds %v (%v)", files, err)
	}

	_, err = shared.Benchmarks(t.Context(), "", "Absent", nil)
	wantError(t, err, "no benchmark in . matches")
	_, err = shared.Benchmarks(t.Context(), "", "(", nil)
	wantError(t, err, "invalid regexp")
	_, err = shared.Benchmarks(t.Context(), "", ".", []string{"./absent"})
	wantError(t, err, "absent")
}

func TestBenchmarksInTheModuleCache(t *testing.T) {
	l, err := New(Options{Dir: testenv.Root()})
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	found, err := l.Benchmarks(t.Context(), "", "^BenchmarkRuneWidthAll$", []string{"github.com/mattn/go-runewidth"})
	if err != nil || len(found) == 0 {
		t.Errorf("found %v: %v", found, err)
	}
}

func TestBenchmarkCollectsGarbageAsUnderGoTest(t *testing.T) {
	testenv.Full(t, "slow")
	// How much is allocated during a concurrent cycle depends on how busy the machine is.
	t.Setenv("GODEBUG", "gcstoptheworld=1")
	for _, name := range []string{"BenchmarkN", "BenchmarkLoop", "BenchmarkParallel"} {
		t.Run(name, func(t *testing.T) {
			cmd := exec.Command("go", "test", "-run=^$", "-bench=^"+name+"$", "-benchtime=1000000x")
			cmd.Dir = shopDir
			out, err := cmd.CombinedOutput()
			match := regexp.MustCompile(`([\d.]+) cycles/Mop`).FindSubmatch(out)
			if err != nil || match == nil {
				t.Fatalf("%v\n%s", err, out)
			}
			plain, _ := strconv.ParseFloat(string(match[1]), 64)

			var sum overhead.Run
			for sum.Ops < 1e6 {
				r := pair(t, benchmark(name), 300*time.Millisecond).Baseline
				wantNear(t, "allocations per operation", perOp(r.Allocs, r), 1, 0.01)
				sum.Ops, sum.GCCycles = sum.Ops+r.Ops, sum.GCCycles+r.GCCycles
			}
			t.Log(1e6*perOp(sum.GCCycles, sum), plain)
			wantNear(t, "GC cycles per million operations", 1e6*perOp(sum.GCCycles, sum), plain, 0.1)
		})
	}
}

func TestBenchmarkTimer(t *testing.T) {
	r := pair(t, benchmark("BenchmarkUntimed"), 2*shortLoad).Baseline
	// The runtime allocates a little itself, when it starts a thread or a GC worker.
	if r.Allocs < r.Ops || r.Allocs > r.Ops*11/10+50 {
		t.Errorf("%d allocations in %d operations, which each have one with the timer on", r.Allocs, r.Ops)
	}
}

func TestBenchmarkFailures(t *testing.T) {
	for name, words := range map[string]string{
		"panic":  "panic: the till is on fire",
		"error":  "out of stock",
		"skip":   "ended before it was measured",
		"absent": "ended before it was measured",
	} {
		_, err := shared.Pair(t.Context(), benchmark("BenchmarkBad/"+name), shortLoad)
		wantError(t, err, words)
	}
}

func TestMeddling(t *testing.T) {
	for _, name := range []string{"cpu", "mem", "block", "mutex", "trace"} {
		_, err := shared.Pair(t.Context(), benchmark("BenchmarkMeddling/"+name), shortLoad)
		wantError(t, err, "the "+name+" profiler should have been off")
	}
	c := benchmark("BenchmarkMeddling/off")
	c.Profilers.MemBytes = 4096
	_, err := shared.Pair(t.Context(), c, shortLoad)
	wantError(t, err, "the mem profiler should have been on")
}

func TestNextGo(t *testing.T) {
	testenv.Full(t, "the next Go release")
	for _, c := range []overhead.Comparison{builtIn("chan", allProfilers), benchmark("BenchmarkLoop")} {
		c.Toolchain, c.Profilers = testenv.NextGo, allProfilers
		if got := pair(t, c, shortLoad).Treated.GoVersion; got != testenv.NextGo {
			t.Errorf("%s ran under %s", c.Workload.Name, got)
		}
	}
}

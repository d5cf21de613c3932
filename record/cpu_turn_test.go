package record

import (
	"io"
	"os"
	"path/filepath"
	"runtime/pprof"
	"testing"
	"time"
)

func cpuShares(t *testing.T, dir string) (shares []float64) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		m, err := readManifest(filepath.Join(dir, entry.Name()))
		if err != nil || m.End.IsZero() {
			continue
		}
		share := 0.0
		for _, f := range m.Files {
			if f.Name == "cpu.pprof" {
				share = f.End.Sub(f.Start).Seconds() / m.End.Sub(m.Start).Seconds()
			}
		}
		shares = append(shares, share)
	}
	t.Log(shares)
	return shares
}

func TestContinuousSharesTheCPUProfiler(t *testing.T) {
	dir := t.TempDir()
	r := StartContinuous(Options{Dir: dir, Period: time.Second, Profilers: CPU})
	await(t, "a turn at the profiler", func() bool { return pprof.StartCPUProfile(io.Discard) == nil })
	pprof.StopCPUProfile()
	first := r.Dir()
	await(t, "the next recording", func() bool { return r.Dir() != first })
	stop(t, r)
	if share := cpuShares(t, dir)[0]; share <= 0 || share >= 0.9 {
		t.Errorf("the CPU profile covers %.2f of the first recording", share)
	}
}

func TestContinuousWaitsForTheCPUProfiler(t *testing.T) {
	if err := pprof.StartCPUProfile(io.Discard); err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	r := StartContinuous(Options{Dir: dir, Period: 2 * time.Second, Profilers: CPU, CPUShare: 0.05})
	first := r.Dir()
	pprof.StopCPUProfile()
	await(t, "the next recording", func() bool { return r.Dir() != first })
	stop(t, r)
	if cpuShares(t, dir)[0] == 0 {
		t.Error("the first recording has no CPU profile")
	}
}

package verdict

import "testing"

func TestForcedGC(t *testing.T) {
	wantOf(t, collecting(40, 10*ms, "runtime.GC < main.tidy:4 < main.main:1", steady), "forced-gc in main.tidy")
	wantOf(t, collecting(8, 20*ms, "runtime.GC < testing.(*B).runN < main.BenchmarkAll", steady), "")
	wantOf(t, collecting(1, 300*ms, "runtime.GC < main.tidy:4 < main.main:1", steady), "")
}

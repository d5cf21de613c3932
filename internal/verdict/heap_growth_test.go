package verdict

import "testing"

func TestHeapGrowth(t *testing.T) {
	upTo := func(most int) *sim {
		return collecting(12, ms, allocates, func(i int) (int, int) { return min(10+10*i, most) * mb, 1000 * mb })
	}
	f := wantOf(t, upTo(1000), "heap-growth in main.newBuffer")
	wantCost(t, f, NoCost, 0)
	if f.Evidence["last_live_bytes"] != 120*mb {
		t.Errorf("got %v", f.Evidence)
	}
	wantOf(t, upTo(60), "") // a cache that warms up
}

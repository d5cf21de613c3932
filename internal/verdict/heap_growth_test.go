package verdict

import (
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/format/holders"
	"github.com/goscope/goscope/internal/format/metrics"
)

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

func TestHeapGrowthNamesItsHolder(t *testing.T) {
	short := holders.ShortSlices{ArrayBytes: 100 * mb, UsedBytes: 1000}
	cut := holders.ShortSlices{ArrayBytes: mb}
	for _, c := range []struct {
		holder         holders.Holder
		late           bool
		named, advised string
	}{
		{holders.Holder{Path: "main.lru.items", Bytes: 100 * mb}, false, "main.lru.items", "from main.lru.items"},
		{holders.Holder{Path: "main.ids", Bytes: 100 * mb, Short: short}, false, "main.ids", "bytes.Clone"},
		{holders.Holder{Path: "main.s", Type: "[]*T", Bytes: 100 * mb, Short: cut}, false, "main.s", "Use clear"},
		{holders.Holder{Path: "main.serve.buf", Bytes: 100 * mb, Calls: 900}, false, "main.serve.buf", "goroutines"},
		{holders.Holder{Path: "runtime.timers.job", Bytes: 100 * mb}, false, "runtime.timers.job", "Stop each"},
		{holders.Holder{Path: "example.com/lib.all", Bytes: 100 * mb}, false, "example.com/lib.all", "dependency"},
		{holders.Holder{Path: "main.table", Bytes: 9 * mb}, false, "", "-holders-at"},
		{holders.Holder{Path: "main.table", Bytes: 20 * mb}, true, "", "-holders-at"},
	} {
		grows := func(i int) (int, int) { return (10 + 10*i) * mb, 1000 * mb }
		in := inputOf(t, collecting(12, ms, allocates, grows).Reader())
		in.Digest.Memory = &digest.Memory{
			Holders:  []holders.Holder{c.holder},
			Snapshot: &digest.Snapshot{Taking: holders.Taking{AtEnd: true}, Bytes: c.holder.Bytes, CameLate: c.late},
		}
		f := want(t, in, "heap-growth in main.newBuffer")
		if f.Holder != c.named || !strings.Contains(f.Advice, c.advised) {
			t.Errorf("for %+v, got the holder %q and the advice %q", c.holder, f.Holder, f.Advice)
		}
	}
}

func TestHeapGrowthSinceTheLastCycleInMetrics(t *testing.T) {
	input := func(heap, forced float64, live ...float64) Input {
		in := withMetrics(Input{Digest: new(digest.Digest)}, map[string]float64{"/gc/gogc:percent": 100})
		m := in.Digest.Metrics
		m.Duration, m.Series = time.Minute, []metrics.Series{{Name: "live heap", Steps: live}}
		m.Values = append(m.Values, metrics.Change{Name: "/memory/classes/heap/objects:bytes", Last: heap},
			metrics.Change{Name: "/gc/cycles/forced:gc-cycles", Last: forced})
		return in
	}
	doubling := []float64{16 * mb, 32 * mb, 32 * mb, 64 * mb, 64 * mb, 64 * mb, 64 * mb, 64 * mb}
	want(t, input(126*mb, 0, doubling...), "heap-growth in ")
	want(t, input(66*mb, 0, doubling...), "")  // nothing came since
	want(t, input(126*mb, 1, doubling...), "") // a forced cycle ends a phase
	// The last cycle found only garbage.
	want(t, input(126*mb, 0, 16*mb, 32*mb, 63*mb, 64*mb, 64*mb, 64*mb, 64*mb, 64*mb), "")
}

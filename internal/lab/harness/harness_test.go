//go:build unix

package harness

import (
	"math"
	"sync/atomic"
	"testing"
	"time"
)

func TestMeasuringAllocatesNothing(t *testing.T) {
	config := Config{
		Concurrency: 2, Load: 20 * time.Millisecond, Slowdown: 0.05, Profilers: Profilers{Period: time.Millisecond},
	}
	p := newProcess(config, new(atomic.Int64))
	p.collector.start()
	crew := newCrew(config, p.clock, func() Operation { return func() error { return nil } })
	// The runtime allocates now and then, for a thread or a waiting goroutine. The harness would do so every time.
	for range 100 {
		p.measure(crew)
		if p.meter.total.Allocs == 0 {
			return
		}
	}
	t.Errorf("%d allocations", p.meter.total.Allocs)
}

func TestClockLeavesOutFrozenTime(t *testing.T) {
	clock := loadClock{origin: time.Now().Add(-3 * time.Hour), frozen: new(atomic.Int64)}
	clock.frozen.Store(int64(2 * time.Hour))
	if now := clock.now(); now.Round(time.Hour) != time.Hour {
		t.Errorf("the clock says %v", now)
	}
}

func TestQuantiles(t *testing.T) {
	for _, unit := range []time.Duration{1, 37, time.Microsecond, time.Millisecond, time.Hour} {
		h := new(histogram)
		for i := range 1000 {
			h.add(time.Duration(i+1) * unit)
		}
		for q, want := range map[float64]time.Duration{0.001: unit, 0.5: 500 * unit, 0.99: 990 * unit} {
			if got := h.quantile(q); math.Abs(float64(got-want)) > 0.002*float64(want) {
				t.Errorf("quantile %v is %v, want %v", q, got, want)
			}
		}
	}
}

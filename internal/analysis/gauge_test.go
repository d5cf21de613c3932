package analysis

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestGaugeAgreesWithASum(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		window := Window{From: 3 * time.Millisecond}
		gauge, now, level := newGauge(window.bounded()), window.From, int64(0)
		var area float64
		for _, gap := range rapid.SliceOfN(rapid.Int64Range(1, 1<<34), 1, 50).Draw(t, "gaps") {
			change := rapid.Int64Range(-level, 3).Draw(t, "change")
			gauge.add(now, change)
			level, now = level+change, now+time.Duration(gap)
			area += float64(level * gap)
		}
		window.To = now
		if got, want := gauge.end(window).Mean(window), area/float64(window.Length()); got < want-1e-6 || got > want+1e-6 || len(gauge.areas) > GaugeSteps {
			t.Fatalf("got %v in %d steps, want %v", got, len(gauge.areas), want)
		}
	})
}

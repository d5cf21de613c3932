package tally

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/goscope/goscope/internal/format/trace"
)

func TestGaugeAgreesWithASum(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		window := trace.Window{From: 3 * time.Millisecond}
		gauge, now, level := NewGauge(window.Bounded()), window.From, int64(0)
		var area float64
		for _, gap := range rapid.SliceOfN(rapid.Int64Range(1, 1<<34), 1, 50).Draw(t, "gaps") {
			change := rapid.Int64Range(-level, 3).Draw(t, "change")
			gauge.Add(now, change)
			level, now = level+change, now+time.Duration(gap)
			area += float64(level * gap)
		}
		window.To = now
		if got, want := gauge.End(window).Mean(window), area/float64(window.Length()); got < want-1e-6 ||
			got > want+1e-6 || len(gauge.areas) > GaugeSteps {
			t.Fatalf("got %v in %d steps, want %v", got, len(gauge.areas), want)
		}
	})
}

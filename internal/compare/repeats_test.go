package compare

import (
	"fmt"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/format/recording"
)

// pooled compares whole runs with so many milliseconds of CPU time.
func pooled(t *testing.T, olds, news []time.Duration) *Comparison {
	side := func(name string, times []time.Duration, i int) *Input {
		return &Input{Path: fmt.Sprint(name, i%len(times)), Manifest: recording.Manifest{
			Producer: recording.ByRun, Start: time.Unix(1, 0), End: time.Unix(2, 0),
			CPUTime: times[i%len(times)] * time.Millisecond, Exit: recording.Exit{Reason: recording.ExitNormal},
		}}
	}
	var pairs []*Comparison
	for i := range max(len(olds), len(news)) {
		pairs = append(pairs, compared(t, side("old", olds, i), side("new", news, i), ""))
	}
	return pool(pairs, 5)
}

func TestSeveralRecordingsGiveTheirSpread(t *testing.T) {
	steady := pooled(t, []time.Duration{990, 1000, 1010}, []time.Duration{1050, 1060, 1070, 1060})
	if c := steady.CPU; !grew(c, 0.06) || c.WithinNoise || c.MayBeWithin(0.03) || !c.MayBeWithin(0.05) ||
		steady.Old.Runs != 3 || steady.New.Runs != 4 || steady.NoiseFloor != 0 {
		t.Errorf("6%% among steady runs: %+v", c)
	}
	scattered := pooled(t, []time.Duration{700, 1000, 1300}, []time.Duration{1600, 1300, 1000})
	if c := scattered.CPU; !grew(c, 0.3) || !c.WithinNoise || !c.MayBeWithin(0) {
		t.Errorf("30%% among scattered runs: %+v", c)
	}
	lone := pooled(t, []time.Duration{1000}, []time.Duration{1050, 1070})
	if c := lone.CPU; !grew(c, 0.06) || !c.WithinNoise || lone.NoiseFloor == 0 {
		t.Errorf("against one run: %+v", c)
	}
}

package result

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/lab/plan"
	"github.com/goscope/goscope/internal/lab/store"
)

// revised has a benchmark for each change, measured in 25 pairs whose times vary by 3%.
func revised(random *rand.Rand, changes ...float64) []Revised {
	set := new(store.Set)
	for _, change := range changes {
		m := &store.Measurement{Job: plan.Job{Comparison: overhead.Comparison{Method: overhead.Slices}}}
		run := func(factor float64, bytes int64) overhead.Run {
			wall := time.Duration(1e9 * factor * (1 + 0.03*random.NormFloat64()))
			return overhead.Run{Ops: 1e6, Wall: wall, User: wall, AllocBytes: bytes*1e6 + random.Int64N(1000)}
		}
		for range 25 {
			m.Plain.Baseline = append(m.Plain.Baseline, run(1, 0))
			m.Plain.Treated = append(m.Plain.Treated, run(1+change, 8))
		}
		set.Measurements = append(set.Measurements, m)
	}
	return OfRevisions(set)
}

func TestManyBenchmarksRaiseNoMoreAlarms(t *testing.T) {
	const trials = 300
	random, alarms := rand.New(rand.NewPCG(1, 2)), 0
	for range trials {
		for _, r := range revised(random, make([]float64, 20)...) {
			if r.Verdict != NoDifference {
				alarms++
			}
		}
	}
	if alarms > trials/40 {
		t.Errorf("%d false alarms in %d trials", alarms, trials)
	}
}

func TestAChangeOfARevision(t *testing.T) {
	r := revised(rand.New(rand.NewPCG(1, 2)), 0.08, -0.08)
	if r[0].Verdict != Slower || r[1].Verdict != Faster || r[0].Wall.Low > 0.08 || r[0].Wall.High < 0.08 ||
		r[0].Bytes != (Amount{Baseline: 0, Treated: 8}) || *r[0].Allocs.Change != (Change{}) {
		t.Errorf("got %+v", r)
	}
}

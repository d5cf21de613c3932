package result

import (
	"cmp"
	"slices"

	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/lab/plan"
	"github.com/goscope/goscope/internal/lab/stats"
	"github.com/goscope/goscope/internal/lab/store"
)

var axes = map[plan.Sweep]struct {
	x, y  string
	value func(*store.Series) float64
}{
	plan.SweepDuration:   {"duration_ns", "profile_bytes", profileSize},
	plan.SweepMemory:     {"duration_ns", "memory_bytes", profilerMemory},
	plan.SweepStacks:     {"stacks", "memory_bytes", profilerMemory},
	plan.SweepGoroutines: {"goroutines", "pause_ns", collectionPause},
}

func profileSize(s *store.Series) float64 {
	return mean(s.Treated, func(r overhead.Run) float64 { return float64(r.ProfileBytes) / max(1, collections(r)) })
}

func sweepsOf(set *store.Set) []*Sweep {
	var sweeps []*Sweep
	curves := map[plan.Job]*Sweep{}
	for _, m := range set.Measurements {
		if m.Job.Sweep == "" || len(m.Plain.Treated) == 0 {
			continue
		}
		curve, axis := m.Job.Curve(), axes[m.Job.Sweep]
		s := curves[curve]
		if s == nil {
			s = &Sweep{Sweep: m.Job.Sweep, Subject: subjectOf(set.Name, m), X: axis.x, Y: axis.y}
			if s.Rates != nil {
				s.Rates.Period = curve.Profilers.Period // 0 where it is what varies
			}
			curves[curve], sweeps = s, append(sweeps, s)
		}
		point := Point{X: m.Job.Step(), Y: axis.value(&m.Plain), Runs: len(m.Plain.Treated)}
		if m.Job.Sweep == plan.SweepGoroutines {
			point.CollectTime = costOf(m, &m.Plain).CollectTime
		}
		s.Points = append(s.Points, point)
	}
	for _, s := range sweeps {
		slices.SortStableFunc(s.Points, func(a, b Point) int { return cmp.Compare(a.X, b.X) })
		s.Fit = fitOf(s.AboveZero())
	}
	return sweeps
}

// AboveZero returns the points that have a logarithm.
func (s *Sweep) AboveZero() (x, y []float64) {
	for _, p := range s.Points {
		if p.X > 0 && p.Y > 0 {
			x, y = append(x, float64(p.X)), append(y, p.Y)
		}
	}
	return x, y
}

// fitOf returns nil for fewer than three steps.
func fitOf(x, y []float64) *Fit {
	if len(slices.Compact(slices.Clone(x))) < 3 {
		return nil
	}
	exponent, factor := stats.Exponent(x, y)
	low, high := exponent.Interval()
	return &Fit{exponent.Value, low, high, factor}
}

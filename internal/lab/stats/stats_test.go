package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const trials = 4000

// leastCoverage is 95% less three standard errors of the simulation.
var leastCoverage = 0.95 - 3*math.Sqrt(0.95*0.05/trials)

var noises = map[string]func(*rand.Rand) float64{
	"normal": (*rand.Rand).NormFloat64,
	"skewed": (*rand.Rand).ExpFloat64,
	"outliers": func(r *rand.Rand) float64 {
		if r.IntN(10) == 0 {
			return 8 * r.Float64()
		}
		return r.NormFloat64()
	},
}

func coverage(truth float64, estimate func(*rand.Rand) Estimate) float64 {
	random, hits := rand.New(rand.NewPCG(1, 2)), 0
	for range trials {
		if low, high := estimate(random).Interval(); low <= truth && truth <= high {
			hits++
		}
	}
	return float64(hits) / trials
}

// pairs draws up to most pairs that share a large drift, until stop says so.
func pairs(
	r *rand.Rand, noise func(*rand.Rand) float64, size float64, most int, stop func(Estimate) bool,
) (e Estimate, early bool) {
	var baseline, treated []float64
	for len(baseline) < most {
		drift := 100 + 50*r.Float64()
		baseline = append(baseline, drift*math.Exp(size*noise(r)))
		treated = append(treated, 1.05*drift*math.Exp(size*noise(r)))
		e = PairedLogRatio(baseline, treated)
		if len(baseline) < most && stop != nil && stop(e) {
			return e, true
		}
	}
	return e, false
}

func TestPairedIntervalsCoverTheTruth(t *testing.T) {
	for name, noise := range noises {
		for _, n := range []int{3, 10} {
			got := coverage(math.Log(1.05), func(r *rand.Rand) Estimate {
				e, _ := pairs(r, noise, 0.02, n, nil)
				return e
			})
			if got < leastCoverage || got > 0.975 {
				t.Errorf("%s noise, %d pairs: coverage %.3f", name, n, got)
			}
		}
	}
}

func TestEarlyStoppingKeepsTheCoverage(t *testing.T) {
	for name, noise := range noises {
		// From always stopping at once, through the sizes where the stop is a matter of luck, to hardly ever.
		for _, size := range []float64{0.002, 0.006, 0.009, 0.02} {
			stops := 0
			got := coverage(math.Log(1.05), func(r *rand.Rand) Estimate {
				e, early := pairs(r, noise, size, 14, func(e Estimate) bool { return e.Precise(0.01) })
				if early {
					stops++
					e = e.StoppedEarly()
				}
				return e
			})
			if got < leastCoverage || size == 0.002 && stops < trials*9/10 {
				t.Errorf("%s noise of %v: coverage %.3f with %d early stops", name, size, got, stops)
			}
		}
	}
}

// The simulation can tell a sound rule from the obvious one.
func TestStoppingOnThePlainIntervalLosesCoverage(t *testing.T) {
	got := coverage(math.Log(1.05), func(r *rand.Rand) Estimate {
		e, _ := pairs(r, noises["normal"], 0.01, 30, func(e Estimate) bool {
			return e.Freedom >= 2 && e.Margin() <= 0.01
		})
		return e
	})
	if got >= leastCoverage {
		t.Errorf("coverage %.3f", got)
	}
}

func TestUnpairedIntervalsCoverTheTruth(t *testing.T) {
	got := coverage(math.Log(1.3), func(r *rand.Rand) Estimate {
		var baseline, treated []float64
		for range 5 {
			baseline, treated = append(baseline, 100+2*r.NormFloat64()), append(treated, 130+9*r.NormFloat64())
		}
		return LogRatioOfMeans(baseline, treated)
	})
	if got < leastCoverage || got > 0.975 {
		t.Errorf("coverage %.3f", got)
	}
}

func TestExponentIntervalsCoverTheTruth(t *testing.T) {
	got := coverage(0.5, func(r *rand.Rand) Estimate {
		x, y := []float64{1, 2, 4, 8, 16}, []float64{}
		for _, v := range x {
			y = append(y, 7000*math.Sqrt(v)*math.Exp(0.1*r.NormFloat64()))
		}
		e, _ := Exponent(x, y)
		return e
	})
	if got < leastCoverage || got > 0.975 {
		t.Errorf("coverage %.3f", got)
	}
}

func TestHolmBoundsFalseAlarmsInAMatrix(t *testing.T) {
	random, alarms := rand.New(rand.NewPCG(3, 4)), 0
	for range trials {
		p := make([]float64, 20)
		for i := range p {
			p[i] = Mean([]float64{random.NormFloat64(), random.NormFloat64(), random.NormFloat64(),
				random.NormFloat64()}).P()
		}
		if slices.Min(Holm(p)) < Alpha {
			alarms++
		}
	}
	if rate := float64(alarms) / trials; rate > 1-leastCoverage || rate < 0.03 {
		t.Errorf("%.3f of the matrices had a false alarm", rate)
	}
	if got, want := Holm([]float64{0.25, 0.125, 0.75, 0.1875}),
		[]float64{0.5625, 0.5, 0.75, 0.5625}; !slices.Equal(got, want) {
		t.Errorf("Holm gave %v, want %v", got, want)
	}
}

func TestKnownValues(t *testing.T) {
	// The tables give t = 2.776 for 4 degrees of freedom.
	if got := Mean([]float64{1, 2, 3, 4, 5}).Margin(); math.Abs(got-2.776*math.Sqrt(0.5)) > 1e-3 {
		t.Errorf("margin %v", got)
	}
	e := Mean([]float64{1, 2, 3, 4, 5, 6})
	if margin := e.StoppedEarly().Margin(); !e.Precise(1.01*margin) || e.Precise(0.99*margin) {
		t.Errorf("the rule does not stop at the margin that is reported, %v", margin)
	}
	// Two of the 252 ways to split ten runs part them completely.
	if got := BenchstatP([]float64{5, 4, 3, 2, 1}, []float64{6, 7, 8, 9, 10}); math.Abs(got-2.0/252) > 1e-9 {
		t.Errorf("U test: p = %v", got)
	}
	if same, apart := LogRatioOfMeans([]float64{1, 1}, []float64{1, 1}),
		LogRatioOfMeans([]float64{1, 1}, []float64{2, 2}); same.P() != 1 || apart.P() != 0 || apart.Margin() != 0 {
		t.Errorf("without noise: %+v and %+v", same, apart)
	}
}

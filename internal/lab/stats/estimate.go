// Package stats estimates changes from small, noisy samples. Every value in a
// sample must come from a process of its own.
package stats

import (
	"math"

	moremath "github.com/aclements/go-moremath/stats"
	"golang.org/x/perf/benchmath"
)

// Alpha is the rate of error that intervals and verdicts allow themselves.
const Alpha = 0.05

// Estimate is a figure whose error follows Student's t distribution.
type Estimate struct {
	Value, StdErr, Freedom float64
}

// Mean estimates the mean of at least two values.
func Mean(values []float64) Estimate {
	n := float64(len(values))
	return Estimate{moremath.Mean(values), moremath.StdDev(values) / math.Sqrt(n), n - 1}
}

// PairedLogRatio estimates log(treated/baseline) from values that were measured
// in pairs, so that whatever slowed both halves of a pair cancels.
func PairedLogRatio(baseline, treated []float64) Estimate {
	ratios := make([]float64, len(baseline))
	for i := range ratios {
		ratios[i] = math.Log(treated[i] / baseline[i])
	}
	return Mean(ratios)
}

// LogRatioOfMeans estimates log(mean(treated)/mean(baseline)) from independent
// samples, by Welch's method.
func LogRatioOfMeans(baseline, treated []float64) Estimate {
	b, t := Mean(baseline), Mean(treated)
	varB, varT := square(b.StdErr/b.Value), square(t.StdErr/t.Value)
	e := Estimate{math.Log(t.Value / b.Value), math.Sqrt(varB + varT), b.Freedom + t.Freedom}
	if e.StdErr > 0 {
		e.Freedom = square(varB+varT) / (square(varB)/b.Freedom + square(varT)/t.Freedom)
	}
	return e
}

// Exponent fits y = factor * x^exponent to at least three positive points.
func Exponent(x, y []float64) (exponent Estimate, factor float64) {
	logX, logY := make([]float64, len(x)), make([]float64, len(x))
	for i := range x {
		logX[i], logY[i] = math.Log(x[i]), math.Log(y[i])
	}
	n, meanX, meanY := float64(len(x)), moremath.Mean(logX), moremath.Mean(logY)
	spread := moremath.Variance(logX) * (n - 1)
	var slope float64
	for i := range x {
		slope += (logX[i] - meanX) * (logY[i] - meanY) / spread
	}
	intercept := meanY - slope*meanX
	var residuals float64
	for i := range x {
		residuals += square(logY[i] - intercept - slope*logX[i])
	}
	return Estimate{slope, math.Sqrt(residuals / (n - 2) / spread), n - 2}, math.Exp(intercept)
}

// Margin is half the width of the 95% interval.
func (e Estimate) Margin() float64 { return e.StdErr * e.quantile(Alpha) }

// Interval returns the ends of the 95% interval.
func (e Estimate) Interval() (low, high float64) {
	margin := e.Margin()
	return e.Value - margin, e.Value + margin
}

// P is the chance of an estimate so far from 0 if the truth is 0.
func (e Estimate) P() float64 {
	if e.Value == 0 {
		return 1
	}
	if e.StdErr == 0 {
		return 0
	}
	return 2 * e.errors().CDF(-math.Abs(e.Value/e.StdErr))
}

func (e Estimate) errors() moremath.TDist { return moremath.TDist{V: e.Freedom} }

func (e Estimate) quantile(alpha float64) float64 { return moremath.InvCDF(e.errors())(1 - alpha/2) }

// BenchstatP is the p-value that benchstat gives two samples: that of the Mann-Whitney U test.
func BenchstatP(baseline, treated []float64) float64 {
	sample := func(values []float64) *benchmath.Sample {
		// NewSample sorts what it is given.
		return benchmath.NewSample(append([]float64(nil), values...), &benchmath.DefaultThresholds)
	}
	return benchmath.AssumeNothing.Compare(sample(baseline), sample(treated)).P
}

func square(x float64) float64 { return x * x }

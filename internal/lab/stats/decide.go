package stats

import (
	"cmp"
	"slices"
)

const (
	// fewestToStop keeps a few pairs that agree by chance from ending a measurement.
	fewestToStop = 6
	// earlyAlpha sets the width of an interval after an early stop.
	earlyAlpha = 0.01
)

// StoppedEarly widens an estimate whose sample ended because Precise said so.
// Such samples are those that happen to vary little, so their plain intervals
// would miss too often; the 99% interval misses less than 5% of the time.
func (e Estimate) StoppedEarly() Estimate { return e.At(earlyAlpha) }

// At returns an estimate whose interval misses with another chance than Alpha.
func (e Estimate) At(alpha float64) Estimate {
	e.StdErr *= e.quantile(alpha) / e.quantile(Alpha)
	return e
}

// Precise reports whether a paired sample may end with a margin of at most
// target. It looks at the spread alone: stopping on the value would bias it.
func (e Estimate) Precise(target float64) bool {
	// The same as comparing the margin after StoppedEarly, without the search for a quantile.
	return e.Freedom+1 >= fewestToStop && Estimate{target, e.StdErr, e.Freedom}.P() <= earlyAlpha
}

// Holm adjusts p-values for their number: with all those below Alpha believed,
// the chance that any one is a false alarm is at most Alpha.
func Holm(p []float64) []float64 {
	order := make([]int, len(p))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(p[a], p[b]) })
	adjusted, highest := make([]float64, len(p)), 0.0
	for rank, i := range order {
		highest = max(highest, min(1, p[i]*float64(len(p)-rank)))
		adjusted[i] = highest
	}
	return adjusted
}

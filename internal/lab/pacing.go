package lab

import "github.com/goscope/goscope/internal/lab/overhead"

// pacingHistory sums up, for each side, the pairs that were measured with equal pacing.
type pacingHistory [2]struct{ cycles, allowed, ops float64 }

func (h pacingHistory) with(both configs, r reports) pacingHistory {
	for side := range h {
		h[side].cycles += r[side].GCCycles
		h[side].allowed += r[side].GCCycles * float64(both[side].Allowance)
		h[side].ops += float64(r[side].Ops)
	}
	return h
}

// allowances returns how much each side may allocate between two GC cycles, so
// that both have as many operations in a cycle.
func (h pacingHistory) allowances(latest reports, gc overhead.GCControl) (forBaseline, forTreated int64) {
	const (
		least = 16 << 20
		// Beyond this factor the garbage is mostly the profilers' own, and collecting it is their true cost.
		mostCompensation = 4
		enoughCycles     = 4
	)
	usual := latest[baseline].HeapGoal - latest[baseline].LiveHeap
	if gc.MemoryCap > 0 {
		usual /= 2 // leaves the treated side room under the cap
	}
	forBaseline = max(usual, least)
	perOp := func(side int) float64 {
		// A cycle may begin well short of its allowance, so the cycles seen tell more than the bytes allocated.
		if min(h[baseline].cycles, h[treated].cycles) >= enoughCycles {
			return h[side].allowed / h[side].ops
		}
		return float64(latest[side].AllocBytes+1) / float64(latest[side].Ops)
	}
	factor := min(max(perOp(treated)/perOp(baseline), 1.0/mostCompensation), mostCompensation)
	return forBaseline, int64(float64(forBaseline) * factor)
}

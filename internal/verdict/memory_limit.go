package verdict

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/goscope/goscope/internal/analysis/gc"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/trace"
)

// MemoryLimit is a limit that leaves the heap too little room.
const MemoryLimit ID = "memory-limit"

// memoryLimit proposes the cost of collecting, if a limit leaves the heap far less room than GOGC would.
func memoryLimit(f *facts) []candidate {
	const (
		defaultPercent = 100
		noLimit        = 1 << 62
	)
	limit, known := f.metric("/gc/gomemlimit:bytes")
	if known && min(limit.First, limit.Last) >= noLimit {
		return nil
	}
	percent := float64(defaultPercent)
	if gogc, ok := f.metric("/gc/gogc:percent"); ok {
		percent = min(percent, gogc.Last) // huge if the GC is otherwise off
	}
	tight := slices.DeleteFunc(slices.Clone(f.Cycles), func(c gc.Cycle) bool {
		return float64(c.Goal) >= float64(c.Live)*(1+percent/100/2)
	})
	if len(tight) < often/2 || len(tight) < len(f.Cycles)/2 || !known && goalFollowsHeap(tight) {
		return nil
	}
	// The heap profile would blame whoever built the live heap, which may have been long before.
	allocated := f.weightsAsParts(f.AllocatedIn)
	c := f.allocator(site{f.locate(allocated.weighted()), allocated}, f.gcTime(), 1)
	span := trace.Window{From: tight[0].End, To: tight[len(tight)-1].End}
	c.Cost = min(c.Cost, scaled(span.Length(), ratio(int64(len(tight)), int64(len(tight)-1))))
	middle, cycles := tight[len(tight)/2], f.Trace.GC.Cycles
	c.Evidence = evidence{
		"live_bytes": float64(middle.Live), "goal_bytes": float64(middle.Goal), "cycles": float64(cycles),
		"gc_share": f.gcShare(),
	}
	cause, room := "A memory limit", "no room"
	if known {
		c.Evidence["limit_bytes"] = min(limit.First, limit.Last)
		cause = "The memory limit of " + units.Bytes(int64(c.Evidence["limit_bytes"]))
	}
	if middle.Goal > middle.Live {
		room = "only " + units.Bytes(middle.Goal-middle.Live) + " of room"
	}
	c.Summary = fmt.Sprintf("%s leaves a live heap of %s %s, "+
		"so the GC ran %s and took %s of the processors' busy time.",
		cause, units.Bytes(middle.Live), room, units.Plural(cycles, "time"), units.Percent(f.gcShare()))
	isMostlyHeap := !known || float64(middle.Live) > most*c.Evidence["limit_bytes"]
	if !isMostlyHeap {
		c.Summary += " Stacks and the runtime's own memory count against the limit too."
	}
	innermost := Places{Culprit: cmp.Or(c.Inside, c.Culprit)}
	if share := shareUnder(f.AllocatedIn, innermost); share >= goodPart {
		c.Summary += fmt.Sprintf(" %s of the cycles are set off in %s.", units.Percent(share), where(c.Places))
	} else {
		c.Places = Places{} // the whole program allocates, and no line of it is to blame
	}
	inUse := weighSamples(f.Digest.Whole.InUse)
	hasLiveHeap := float64(weight(inUse)) > most*float64(middle.Live) // by its exit a job has let go of its data
	if at := f.locate(inUse); isMostlyHeap && hasLiveHeap && shareUnder(inUse, at) >= goodPart {
		c.Summary += fmt.Sprintf(" %s of what is in use was allocated in %s.",
			units.Percent(shareUnder(inUse, at)), where(at))
	}
	c.Advice = "Raise GOMEMLIMIT, and the container's memory with it, " +
		"to well above the live heap, or keep less alive. Allocating less also eases it."
	return []candidate{c.during(span)}
}

// goalFollowsHeap tells a low GOGC from a limit. Under GOGC the room is a fixed
// part of the live heap, and under a limit it shrinks as much as the heap grows.
func goalFollowsHeap(cycles []gc.Cycle) bool {
	followed := 0
	for i := 1; i < len(cycles); i++ {
		before, c := cycles[i-1], cycles[i]
		grown, raised := float64(c.Live)-float64(before.Live), float64(c.Goal)-float64(before.Goal)
		if hasRoom := c.Goal > c.Live+c.Live/200; hasRoom &&
			math.Abs(raised-grown*ratio(c.Goal, c.Live)) <= math.Abs(grown)/4 {
			followed++
		}
	}
	return followed > len(cycles)*2/3
}

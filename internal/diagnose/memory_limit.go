package diagnose

import (
	"fmt"
	"math"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/units"
)

func memoryLimit(f *facts) *Finding {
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
	var tight []analysis.Cycle
	for _, c := range f.Cycles {
		if float64(c.Goal) < float64(c.Live)*(1+percent/100/2) {
			tight = append(tight, c)
		}
	}
	load := f.gcLoad()
	if len(tight) < 5 || len(tight) < len(f.Cycles)/2 || !f.gcIsHeavy(load, 5) || !known && goalFollowsHeap(tight) {
		return nil
	}
	middle := tight[len(tight)/2]
	room := "no room"
	if middle.Goal > middle.Live {
		room = "only " + units.Bytes(middle.Goal-middle.Live) + " of room"
	}
	// The heap profile would blame whoever built the live heap, which may have been long before.
	culprit, blamed := f.allocatorInTrace()
	if m := f.Digest.Memory; m != nil && m.InUse != nil && len(m.InUse.ByBytes) > 0 {
		top := m.InUse.ByBytes[0]
		blamed += fmt.Sprintf(" %v allocated %s of what is in use.", top.Place, units.Share(top.Bytes, m.InUse.Bytes))
	}
	found := &Finding{
		Advice:  "Raise GOMEMLIMIT, and the container's memory with it, to well above the live heap, or keep less alive. Allocating less also eases it.",
		Culprit: culprit, CostKind: Wall, Cost: load.wall,
		Evidence: evidence{"live_bytes": float64(middle.Live), "goal_bytes": float64(middle.Goal), "cycles": float64(f.Trace.GC.Cycles), "gc_share": load.share},
		Command:  f.command("report", "-show", "gc,memory"),
	}
	cause := "A memory limit"
	if known {
		found.Evidence["limit_bytes"] = min(limit.First, limit.Last)
		cause = "The memory limit of " + units.Bytes(int64(found.Evidence["limit_bytes"]))
	}
	found.Summary = fmt.Sprintf("%s leaves a live heap of %s %s, so the GC ran %s and took %s of the processors' busy time.%s",
		cause, units.Bytes(middle.Live), room, units.Plural(f.Trace.GC.Cycles, "time"), units.Percent(load.share), blamed)
	return found.during(analysis.Window{From: tight[0].End, To: tight[len(tight)-1].End})
}

// goalFollowsHeap tells a low GOGC from a limit. Under GOGC the room is a fixed
// part of the live heap, and under a limit it shrinks as much as the heap grows.
func goalFollowsHeap(cycles []analysis.Cycle) bool {
	followed := 0
	for i := 1; i < len(cycles); i++ {
		before, c := cycles[i-1], cycles[i]
		grown, raised := float64(c.Live)-float64(before.Live), float64(c.Goal)-float64(before.Goal)
		if hasRoom := c.Goal > c.Live+c.Live/200; hasRoom && math.Abs(raised-grown*ratio(c.Goal, c.Live)) <= math.Abs(grown)/4 {
			followed++
		}
	}
	return followed > len(cycles)*2/3
}

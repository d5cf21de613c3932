package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/stack"
)

// GCPressure is time that goes on allocating and collecting.
const GCPressure ID = "gc-pressure"

const allocateLess = "Allocate less there: reuse buffers (sync.Pool), " +
	"size slices and maps in advance, and keep values from escaping."

// gcPressure proposes what allocating and collecting cost, for those who allocate the most.
func gcPressure(f *facts) (found []candidate) {
	if f.Trace == nil || f.Digest.Metrics != nil && !f.tracedMostOf(f.Digest.Metrics.Duration) {
		found = f.gcInMetrics()
	}
	if f.Trace == nil && f.Digest.Metrics == nil {
		found = f.gcInProfiles()
	}
	// While the collector has little to do, the time in the allocator is a hot spot's.
	if f.Trace == nil || f.Trace.GC.Cycles < often || f.gcShare() < worthShowing {
		return found
	}
	gc, allocated := &f.Trace.GC, f.allocations()
	var askedFor time.Duration
	for _, c := range f.Begun {
		if asksForGC(c.Stack) {
			askedFor += c.Total
		}
	}
	collecting := scaled(f.gcTime(), 1-ratio(askedFor, gc.Active))
	for _, s := range f.byPlace(allocated) {
		// Of a dependency's work, or of set-up, garbage is often just one more cost.
		if (s.Inside.Func != "" || s.parts.shareOf(stack.SetUp) > most) && f.gcShare() < goodPart {
			continue
		}
		share := ratio(s.parts.total(), allocated.total())
		c := f.allocator(s, collecting, share)
		known, advice := remedy(slices.Concat(s.parts.scaledTo(c.Cost), c.parts))
		c.Summary = fmt.Sprintf("The GC ran %s and took %s of the processors' busy time. "+
			"%s of the allocation is in %s.%s",
			units.Plural(gc.Cycles, "time"), units.Percent(f.gcShare()), units.Percent(share), where(s.Places), known)
		c.Advice = adviceAt(s.Places, cmp.Or(advice, allocateLess)) +
			" With memory to spare, a higher GOGC buys fewer cycles."
		c.Evidence = evidence{
			"cycles": float64(gc.Cycles), "gc_share": f.gcShare(), "assist_ns": float64(gc.Assist),
			"background_ns": float64(gc.Background),
		}
		found = append(found, c.during(f.window))
	}
	return found
}

// allocator proposes a site's share of the time that collecting takes, and
// its own time in allocating and filling the memory.
func (f *facts) allocator(s site, collecting time.Duration, share float64) *candidate {
	lines, total := map[stack.Place]bool{}, s.parts.total()
	for _, p := range s.parts {
		if ratio(p.Total, total) >= negligible {
			lines[outsideRuntime(p.Stack)] = true
		}
	}
	// Where a dependency allocates, or set-up does, the cure is to call it less, which saves all of its time.
	goesAltogether := func(p *part) bool { return s.Inside.Func != "" && p.located.Has(s.Inside.Func) }
	if s.parts.shareOf(stack.SetUp) > most {
		goesAltogether = func(p *part) bool { return p.meaning.Has(stack.SetUp) }
	}
	allocating := f.elapsed.parts.where(func(p *part) bool {
		inAllocator := p.meaning.Has(stack.Allocates | stack.GrowsSlice | stack.JoinsStrings)
		return p.runs() && p.located.Has(s.Culprit.Func) &&
			(inAllocator || lines[outsideRuntime(p.Stack)] || goesAltogether(p))
	})
	c := f.elapsed.propose(f, slices.Concat(allocating, f.elapsed.parts.where(isCollecting)), s.Places)
	// Otherwise, beyond a few times what collecting takes, filling the memory is computing like any other.
	const timesCollecting = 2
	collecting, gone := scaled(collecting, share), allocating.where(goesAltogether).total()
	c.Cost = collecting + gone + min(allocating.total()-gone, timesCollecting*collecting)
	otherWork := f.elapsed.parts.where((*part).runs).total() - allocating.total()
	c.Cost = min(c.Cost, max(collecting, f.elapsed.time-otherWork))
	c.Command = f.command("report", "-show", "gc,memory")
	return c
}

func outsideRuntime(s stack.Stack) stack.Place {
	for _, frame := range s {
		if pkg := stack.Package(frame.Func); pkg != "runtime" && pkg != "" && !strings.HasPrefix(pkg, "internal/") {
			return frame.Place()
		}
	}
	return stack.Place{}
}

// allocations returns who allocates, by the heap profile or else by who sets off the GC.
func (f *facts) allocations() parts {
	stacks := weighSamples(f.Digest.Whole.Allocated)
	if m := f.Digest.Memory; len(stacks) == 0 || len(f.AllocatedIn) > 0 && m.Allocated.ByBytes[0].Samples < often {
		stacks = f.AllocatedIn
	}
	return f.weightsAsParts(stacks)
}

// gcInMetrics has the GC's share of the CPU time, which is about its share of the time for which the program computes.
func (f *facts) gcInMetrics() []candidate {
	m := f.Digest.Metrics
	if m == nil || m.GCShare == nil || m.GCCycles == nil || m.CPUTime == nil || *m.GCCycles < often {
		return nil
	}
	// The runtime's share includes marking on processors that had nothing else to do.
	all, _ := f.metric("/cpu/classes/gc/total:cpu-seconds")
	idle, _ := f.metric("/cpu/classes/gc/mark/idle:cpu-seconds")
	share := *m.GCShare * (1 - ratio(idle.Last-idle.First, all.Last-all.First))
	c := f.elapsed.propose(f, nil, Places{})
	c.Cost = scaled(f.elapsed.whole, share*min(1, ratio(*m.CPUTime, m.Duration)))
	c.Summary = fmt.Sprintf("The GC ran %s and took %s of the CPU time.", units.Plural(*m.GCCycles, "time"),
		units.Percent(share))
	f.blameAllocator(c)
	c.Evidence = evidence{"cycles": float64(*m.GCCycles), "gc_share": share}
	c.Command = f.command("report", "-show", "memory,metrics")
	return []candidate{*c}
}

// gcInProfiles has the GC's share of a CPU profile, if a heap profile tells who allocates.
func (f *facts) gcInProfiles() []candidate {
	// Marking on processors that had nothing else to do costs nothing, so only what is surely not that counts.
	collecting := f.elapsed.parts.where(func(p *part) bool {
		return p.Stack.Calls("runtime.gcDrainMarkWorkerDedicated", "runtime.gcDrainMarkWorkerFractional",
			"runtime.gcAssistAlloc", "runtime.bgsweep")
	})
	if len(collecting) == 0 || f.Digest.Whole.Allocated == nil {
		return nil
	}
	c := f.elapsed.propose(f, collecting, Places{})
	share := ratio(c.Cost, f.elapsed.whole)
	c.Summary = fmt.Sprintf("The GC took %s of the CPU time. A trace or metrics would tell "+
		"whether a memory limit makes it run so often.", units.Percent(share))
	f.blameAllocator(c)
	c.Evidence = evidence{"gc_share": share}
	c.Command = f.command("report", "-show", "memory")
	return []candidate{*c}
}

func (f *facts) blameAllocator(c *candidate) {
	if allocated := f.allocations().weighted(); len(allocated) > 0 {
		c.Places = f.locate(allocated)
		c.Summary += fmt.Sprintf(" %s of the allocation is in %s.", units.Percent(shareUnder(allocated, c.Places)),
			where(c.Places))
	}
	c.Advice = adviceAt(c.Places, allocateLess)
}

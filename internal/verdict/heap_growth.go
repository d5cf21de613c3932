package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/analysis/gc"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/holders"
	"github.com/goscope/goscope/internal/format/metrics"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// HeapGrowth is a live heap that does not level off.
const HeapGrowth ID = "heap-growth"

// reading is the size of the live heap at a time.
type reading struct {
	at   time.Duration
	live float64
}

// heapGrowth proposes a live heap that does not level off, in the trace or over the longer time that metrics cover.
func heapGrowth(f *facts) []candidate {
	return append(f.growthInTrace(), f.growthInMetrics()...)
}

func (f *facts) growthInTrace() []candidate {
	if len(f.Cycles) < 3 {
		return nil
	}
	var readings []reading
	for _, c := range f.Cycles {
		readings = append(readings, reading{c.End - f.window.From, float64(c.Live)})
	}
	last := f.Cycles[len(f.Cycles)-1]
	survival := survivalOf(float64(last.Previous), float64(last.Before), float64(last.Live))
	if slices.ContainsFunc(f.Begun, func(c gc.Cause) bool {
		return forcesGC(c.Stack) && c.Span.To > f.Cycles[len(f.Cycles)-2].End
	}) {
		survival = 0 // a forced cycle tends to mark the end of a phase
	}
	span := trace.Window{From: f.Cycles[0].End, To: last.End}
	return f.proposeGrowth(readings, survival*(float64(f.LastHeap)-float64(last.Live)), f.window.Length(), span)
}

func (f *facts) growthInMetrics() []candidate {
	m := f.Digest.Metrics
	if m == nil || f.tracedMostOf(m.Duration) {
		return nil
	}
	i := slices.IndexFunc(m.Series, func(s metrics.Series) bool { return s.Name == "live heap" })
	if i < 0 {
		return nil
	}
	var readings []reading
	for step, live := range m.Series[i].Steps {
		if n := len(readings); live > 0 && (n == 0 || live != readings[n-1].live) {
			at := m.Duration * time.Duration(step+1) / time.Duration(len(m.Series[i].Steps))
			readings = append(readings, reading{at, live})
		}
	}
	if len(readings) < 3 {
		return nil
	}
	previous, last := readings[len(readings)-2].live, readings[len(readings)-1].live
	heap, _ := f.metric("/memory/classes/heap/objects:bytes")
	gogc, _ := f.metric("/gc/gogc:percent")
	survival := survivalOf(previous, previous*(1+gogc.Last/100), last)
	if forced, _ := f.metric("/gc/cycles/forced:gc-cycles"); forced.Last > forced.First {
		survival = 0
	}
	return f.proposeGrowth(readings, survival*(heap.Last-last), m.Duration, trace.Window{})
}

// survivalOf is the share of what was allocated between two cycles that the second found live.
func survivalOf(previousLive, heap, live float64) float64 {
	return min(1, max(0, ratio(live-previousLive, heap-previousLive)))
}

// keepsGrowing reports whether each quarter of the time adds its part. A cache that warms up does not.
func keepsGrowing(readings []reading, elapsed time.Duration) bool {
	at := func(t time.Duration) float64 {
		i := slices.IndexFunc(readings, func(r reading) bool { return r.at >= t })
		switch i {
		case -1:
			return readings[len(readings)-1].live
		case 0:
			return readings[0].live
		}
		a, b := readings[i-1], readings[i]
		return a.live + (b.live-a.live)*ratio(t-a.at, b.at-a.at)
	}
	growth := at(elapsed) - at(0)
	for quarter := range time.Duration(4) {
		if from := elapsed * quarter / 4; at(from+elapsed/4)-at(from) < growth/10 && quarter > 0 {
			return false
		}
	}
	return growth > 0
}

// proposeGrowth takes a reading for each GC cycle. A growing heap is collected ever more rarely, so unless a
// snapshot tells, as much of what came since the last cycle is taken to live as did the time before.
func (f *facts) proposeGrowth(readings []reading, since float64, watched time.Duration, span trace.Window) []candidate {
	first, last := readings[0], readings[len(readings)-1]
	end := reading{watched, last.live + max(0, since)}
	m := f.Digest.Memory
	if m != nil && m.Snapshot != nil && m.Snapshot.AtEnd && float64(m.Snapshot.Bytes) > last.live {
		end.live = float64(m.Snapshot.Bytes)
		last = end
	}
	growth := last.live - first.live
	if growth < leastGrowth || growth < first.live/4 || watched < time.Second/2 ||
		!keepsGrowing(append(readings, end), watched) {
		return nil
	}
	rate := growth / (last.at - first.at).Seconds()
	var c candidate
	c.CostKind, c.Severity = NoCost, Medium
	c.Summary = fmt.Sprintf("The live heap grew from %s to %s, by %s a second, and had not levelled off at the end.",
		units.Bytes(int64(first.live)), units.Bytes(int64(last.live)), units.Bytes(int64(rate)))
	if inUse := weighSamples(f.Digest.Whole.InUse); float64(weight(inUse)) > growth/4 {
		inUse = f.weightsAsParts(inUse).weighted()
		c.Places = f.locate(inUse)
		c.Summary += fmt.Sprintf(" %s of what is in use was allocated in %s.",
			units.Percent(shareUnder(inUse, c.Places)), where(c.Places))
	} else if len(f.AllocatedIn) > 0 {
		c.Places = f.locate(f.AllocatedIn)
		c.Summary += fmt.Sprintf(" Most is allocated in %s; a heap profile would tell what stays.", where(c.Places))
	}
	f.nameHolder(&c, first.live, last.live)
	c.Evidence = evidence{"first_live_bytes": first.live, "last_live_bytes": last.live, "bytes_per_second": rate}
	c.Command = f.command("report", "-show", "gc,memory")
	return []candidate{c.during(span)}
}

// nameHolder advises on the largest holder, or else on how to find it.
func (f *facts) nameHolder(c *candidate, first, last float64) {
	const mayBeMeant = " A job that must hold all its input grows like this too."
	m := cmp.Or(f.Digest.Memory, new(digest.Memory))
	// One that is no larger than the heap was at first need not have grown at all.
	if len(m.Holders) == 0 || m.Snapshot.CameLate || float64(m.Holders[0].Bytes) <= first ||
		m.Snapshot.Cause != holders.AtSize && float64(m.Holders[0].Bytes) < (last-first)/10 {
		c.Advice = "Give what holds those objects a bound or an expiry. To see which variable that is, record with " +
			"'goscope run -holders-at " + holders.EarlierSize(int64(last)) + "'." + mayBeMeant
		return
	}
	h := m.Holders[0]
	name := stack.Short(h.Path)
	c.Holder = h.Path
	holds := " " + name + " holds"
	if !m.Snapshot.AtEnd {
		holds = fmt.Sprintf(" In the snapshot after %s, %s held", units.Duration(m.Snapshot.At), name)
	}
	c.Summary += fmt.Sprintf("%s %s of %s.", holds, units.Bytes(h.Bytes), units.Bytes(m.Snapshot.Bytes))
	switch {
	case m.Snapshot.RootsOnly:
		c.Advice = "Give what holds it a bound or an expiry. The program has no debug information, " +
			"so to see the field, build it without -s and -w in -ldflags."
	case h.KeepsArrays():
		c.Advice = fmt.Sprintf("In %s, %v. Keep a copy of the part that is needed, "+
			"as from bytes.Clone or strings.Clone.", name, h.Short)
	case h.Short.ArrayBytes > 0 && strings.HasPrefix(h.Type, "[]"):
		c.Advice = name + " is much shorter than its array, whose other elements stay alive. " +
			"Use clear on those that you cut off, or slices.Delete."
	case h.Path == holders.Scheduler || h.Calls >= fewestLeaked:
		c.Advice = "The memory goes when the goroutines that hold it end, " +
			"so see to it that they do, or bound their number."
	case strings.HasPrefix(h.Path, holders.Timers):
		c.Advice = "Timers that have yet to fire hold it. " +
			"Stop each once it is not needed, or let its function capture less."
	case strings.HasPrefix(h.Path, holders.Finalizers):
		c.Advice = "Objects with finalizers or cleanups hold it. " +
			"See that none of those blocks or refers to its own object."
	case f.owner(stack.Frame{Func: h.Path}) == stack.Dependency:
		c.Advice = name + " is a dependency's. See whether its entries need a call that releases them, " +
			"or whether an option or a newer version bounds it."
	default:
		c.Advice = "Remove from " + name + " what is no longer needed, or give it a bound or an expiry." + mayBeMeant
	}
}

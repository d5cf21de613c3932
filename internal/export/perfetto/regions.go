package perfetto

import (
	"slices"

	"github.com/goscope/goscope/internal/format/trace"
)

// maxRegionDepth bounds what a goroutine that never ends its regions can cost.
const maxRegionDepth = 64

// regions are those that a goroutine has open, outermost first.
type regions struct {
	open    []region
	begun   int // how many of them have been written
	tooDeep int // how many more are inside them
}

type region struct {
	start     trace.Time
	task      trace.TaskID
	stack     trace.StackID
	name      trace.NameID
	continued bool
}

// olderRegion began before the trace. Telling it from a second call of End is left to the analysis.
type olderRegion struct {
	goroutine uint64
	end       trace.Time
}

func (p *process) beginRegion(g *goroutine, e *trace.Event) {
	if g.regions == nil {
		g.regions = new(regions)
	}
	if rs := g.regions; len(rs.open) < maxRegionDepth {
		rs.open = append(rs.open, region{start: e.Time, task: e.Task(), stack: e.Stack, name: e.Name})
		return
	}
	g.regions.tooDeep++
	if p.holds(e.Time) {
		p.hiddenRegions++
	}
}

func (p *process) endRegion(g *goroutine, e *trace.Event) {
	rs := g.regions
	if rs == nil || len(rs.open) == 0 {
		p.endOlderRegion(g, e)
		return
	}
	if rs.tooDeep > 0 {
		rs.tooDeep--
		return
	}
	for i, r := range slices.Backward(rs.open) {
		if r.name != e.Name || r.task != e.Task() {
			continue
		}
		// Slices must nest. So regions that outlast this one end with it, and begin again.
		for inner := len(rs.open) - 1; inner >= i; inner-- {
			p.writeRegion(g, inner, e.Time, false)
			rs.open[inner].start, rs.open[inner].continued = e.Time, true
		}
		rs.open = slices.Delete(rs.open, i, i+1)
		return
	}
}

func (p *process) abandonRegions(g *goroutine, now trace.Time) {
	if rs := g.regions; rs != nil {
		for i := range slices.Backward(rs.open) {
			p.writeRegion(g, i, now, true)
		}
		*rs = regions{open: rs.open[:0]}
	}
}

// writeRegion ends the region at a depth, once those inside it have ended.
func (p *process) writeRegion(g *goroutine, depth int, now trace.Time, incomplete bool) {
	rs := g.regions
	start, end, ok := p.clip(rs.open[depth].start, now)
	if !ok && rs.begun <= depth || !p.show(g) {
		return
	}
	if g.lane.regions == 0 {
		g.lane.regions = p.addRegionTrack(g)
	}
	for _, r := range rs.open[rs.begun : depth+1] {
		p.number(goroutineArg, g.id)
		p.number(taskArg, uint64(r.task))
		p.flag(continuedArg, r.continued)
		p.event(sliceBegin, g.lane.regions, max(r.start, p.from), &label{
			category: ofRegion, name: p.name(p.symbols.Name(r.name)), stack: r.stack,
		})
	}
	rs.begun = depth
	p.flag(incompleteArg, incomplete || end-start != now-rs.open[depth].start)
	p.end(g.lane.regions, end)
}

func (p *process) addRegionTrack(g *goroutine) trackID {
	return p.addTrack(track{parent: g.group.track, name: g.lane.name + " regions", rank: g.lane.rank + 1, merged: true})
}

// endOlderRegion gives the region a track of its own, since those inside it
// have been written, and may have begun at the same time.
func (p *process) endOlderRegion(g *goroutine, e *trace.Event) {
	i := slices.Index(p.olderRegions, olderRegion{g.id, e.Time})
	if i < 0 {
		return
	}
	p.olderRegions = slices.Delete(p.olderRegions, i, i+1)
	if start, end, ok := p.clip(0, e.Time); ok && p.show(g) {
		p.number(goroutineArg, g.id)
		p.number(taskArg, uint64(e.Task()))
		p.flag(incompleteArg, true)
		p.slice(p.addRegionTrack(g), start, end, &label{category: ofRegion, name: p.name(p.symbols.Name(e.Name))})
	}
}

package perfetto

import (
	"fmt"
	"maps"
	"slices"

	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// smallGroup is the most goroutines that a group can have, and give each a track of its own.
const smallGroup = 64

type group struct {
	lanes
	track  trackID
	name   nameID
	count  int // of its goroutines
	tracks int
}

type goroutine struct {
	id    uint64
	group *group
	start trace.Time
	// lane is taken when there is first something to show, so that goroutines
	// which are parked throughout come last when a group's tracks run out.
	lane    *lane
	regions *regions // nil until the slot's first
	flow    uint64   // from its waker, until it has run

	createdAt, stack trace.StackID
	proc             trace.Proc
	hidden           bool
}

// formGroups gives the origins of one name one group, with the program's before the runtime's.
func (p *process) formGroups() {
	byName := map[string]*group{}
	p.groups = make([]*group, len(p.survey.names))
	for origin, name := range p.survey.names {
		if byName[name] == nil {
			byName[name] = new(group)
		}
		p.groups[origin] = byName[name]
		byName[name].count += *slab.Grow(&p.survey.counts, slab.Slot(origin))
	}
	for rank, name := range slices.Sorted(maps.Keys(byName)) {
		if stack.StartsRuntimeGoroutine(name) {
			rank += len(byName)
		}
		g := byName[name]
		g.name, g.track = p.name(name), p.addTrack(track{parent: p.goroutinesTrack, name: name, rank: rank})
	}
}

func (p *process) change(e *trace.Event) {
	g := slab.Grow(&p.live, e.G)
	if e.Kind <= trace.GoCreate {
		*g = goroutine{id: e.GoID(), group: p.groups[p.survey.origins.next()], regions: g.regions, proc: trace.NoProc}
	} else if e.From != trace.NotExist {
		p.writeState(g, e)
	}
	switch e.Kind {
	case trace.GoFound:
		g.stack = e.Stack
		p.occupy(g, e, 0)
		return // the counters have had it from the start
	case trace.GoCreate:
		g.start, g.createdAt = e.Time, e.Stack
		p.link(g, e, p.createName)
	case trace.GoUnblock, trace.GoResume:
		g.stack = trace.NoStack
		p.link(g, e, p.wakeName)
	case trace.SyscallBlock: // the same call goes on
	default:
		g.stack = e.Stack
	}
	p.occupy(g, e, e.Time)
	if from, to := classOf[e.From], classOf[e.To]; from != to && e.Kind != trace.GoCut {
		if from != absent {
			p.byClass[from].add(e.Time, -1)
		}
		if to != absent {
			p.byClass[to].add(e.Time, +1)
		}
	}
	if e.Kind == trace.GoExit || e.Kind == trace.GoCut {
		p.retire(g, e)
	}
}

// writeState writes the span that a transition closes.
func (p *process) writeState(g *goroutine, e *trace.Event) {
	l := label{category: ofState, name: p.stateNames[e.From], stack: g.stack}
	if e.From.Executing() {
		l.flowEnd, g.flow = g.flow, 0
	}
	if start, end, ok := p.clip(e.Since(), e.Time); ok && p.show(g) {
		p.slice(g.lane.track, start, end, &l)
	}
}

// link marks where one goroutine starts or wakes another, and begins an arrow to that one's next run.
func (p *process) link(g *goroutine, e *trace.Event, name nameID) {
	if by := &p.live[e.By()]; e.By() != slab.None && p.holds(e.Time) && p.show(by) {
		p.lastFlow++
		g.flow = p.lastFlow
		p.number(goroutineArg, g.id)
		p.event(instant, by.lane.track, e.Time, &label{category: ofWake, name: name, stack: e.Stack, flow: g.flow})
	}
}

// show reports whether a goroutine has a lane, on which the slice of its life has then begun.
func (p *process) show(g *goroutine) bool { return g.lane != nil || !g.hidden && p.seat(g) }

func (p *process) seat(g *goroutine) bool {
	start, group := max(g.start, p.from), g.group
	g.lane = group.take(start)
	if g.lane == nil {
		if group.tracks == p.maxTracks {
			g.hidden = true
			p.hiddenGoroutines++
			return false
		}
		group.tracks++
		g.lane = &lane{name: fmt.Sprint("Track ", group.tracks), rank: 2 * group.tracks}
		if p.isSmall(group) {
			g.lane.name = fmt.Sprint("G", g.id)
		}
		g.lane.track = p.addTrack(track{parent: group.track, name: g.lane.name, rank: g.lane.rank})
	}
	p.event(sliceBegin, g.lane.track, start, &label{category: ofGoroutine, goroutine: g.id, stack: g.createdAt})
	return true
}

func (p *process) isSmall(g *group) bool { return g.count <= min(smallGroup, p.maxTracks) }

func (p *process) retire(g *goroutine, e *trace.Event) {
	p.abandonRegions(g, e.Time)
	if g.lane == nil {
		g.hidden = true // a coroutine that ends is yet to wake its caller
		return
	}
	end := min(e.Time, p.to)
	p.end(g.lane.track, end)
	if !p.isSmall(g.group) {
		g.group.release(g.lane, end)
	}
}
